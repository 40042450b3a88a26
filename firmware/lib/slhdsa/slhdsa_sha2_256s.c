#define WITH_SHA2 1
#include "slhdsa_256s.h"
