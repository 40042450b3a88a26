#define WITH_SHA2 1
#include "slhdsa_128f.h"
