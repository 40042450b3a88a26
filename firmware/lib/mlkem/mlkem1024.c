/* ML-KEM-1024: FIPS 203, table 2. */
#define LEVEL 1024
#define K 4
#define ETA1 2
#define ETA2 2
#define DU 11
#define DV 5

#include "mlkem_scheme.h"
