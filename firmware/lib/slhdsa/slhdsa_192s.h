/* The two parameter sets 192s: FIPS 205, table 2. */
#define SET 192s
#define SET_IN_CAPITALS 192S
#define N 24
enum { HEIGHT = 63, LAYERS = 7, FORS_HEIGHT = 14, FORS_TREES = 17 };

#include "slhdsa_scheme.h"
