/* The two parameter sets 256f: FIPS 205, table 2. */
#define SET 256f
#define SET_IN_CAPITALS 256F
#define N 32
enum { HEIGHT = 68, LAYERS = 17, FORS_HEIGHT = 9, FORS_TREES = 35 };

#include "slhdsa_scheme.h"
