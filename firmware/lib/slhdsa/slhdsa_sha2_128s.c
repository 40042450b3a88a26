#define WITH_SHA2 1
#include "slhdsa_128s.h"
