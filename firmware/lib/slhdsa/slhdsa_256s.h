/* The two parameter sets 256s: FIPS 205, table 2. */
#define SET 256s
#define SET_IN_CAPITALS 256S
#define N 32
enum { HEIGHT = 64, LAYERS = 8, FORS_HEIGHT = 14, FORS_TREES = 22 };

#include "slhdsa_scheme.h"
