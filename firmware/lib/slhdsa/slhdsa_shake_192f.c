#define WITH_SHA2 0
#include "slhdsa_192f.h"
