/* ML-KEM-512: FIPS 203, table 2. */
#define LEVEL 512
#define K 2
#define ETA1 3
#define ETA2 2
#define DU 10
#define DV 4

#include "mlkem_scheme.h"
