#define WITH_SHA2 1
#include "slhdsa_256f.h"
