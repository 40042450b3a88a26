/* The two parameter sets 128s: FIPS 205, table 2. */
#define SET 128s
#define SET_IN_CAPITALS 128S
#define N 16
enum { HEIGHT = 63, LAYERS = 7, FORS_HEIGHT = 12, FORS_TREES = 14 };

#include "slhdsa_scheme.h"
