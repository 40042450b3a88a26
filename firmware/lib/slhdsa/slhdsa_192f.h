/* The two parameter sets 192f: FIPS 205, table 2. */
#define SET 192f
#define SET_IN_CAPITALS 192F
#define N 24
enum { HEIGHT = 66, LAYERS = 22, FORS_HEIGHT = 8, FORS_TREES = 33 };

#include "slhdsa_scheme.h"
