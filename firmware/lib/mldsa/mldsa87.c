/* ML-DSA-87, from table 1 of FIPS 204. */
#define SET 87
enum { K = 8, L = 7, ETA = 2, TAU = 60, OMEGA = 75, LAMBDA = 256 };
enum { GAMMA1_BITS = 19, GAMMA2_DIVISOR = 32 };

#include "mldsa_keygen.h"
#include "mldsa_sign.h"
#include "mldsa_verify.h"
