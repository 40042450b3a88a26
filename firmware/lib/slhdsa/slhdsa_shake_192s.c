#define WITH_SHA2 0
#include "slhdsa_192s.h"
