/* The two parameter sets 128f: FIPS 205, table 2. */
#define SET 128f
#define SET_IN_CAPITALS 128F
#define N 16
enum { HEIGHT = 66, LAYERS = 22, FORS_HEIGHT = 6, FORS_TREES = 33 };

#include "slhdsa_scheme.h"
