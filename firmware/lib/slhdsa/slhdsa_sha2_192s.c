#define WITH_SHA2 1
#include "slhdsa_192s.h"
