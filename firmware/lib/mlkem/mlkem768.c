/* ML-KEM-768: FIPS 203, table 2. */
#define LEVEL 768
#define K 3
#define ETA1 2
#define ETA2 2
#define DU 10
#define DV 4

#include "mlkem_scheme.h"
