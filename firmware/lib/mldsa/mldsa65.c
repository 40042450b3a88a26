/* ML-DSA-65, from table 1 of FIPS 204. */
#define SET 65
enum { K = 6, L = 5, ETA = 4, TAU = 49, OMEGA = 55, LAMBDA = 192 };
enum { GAMMA1_BITS = 19, GAMMA2_DIVISOR = 32 };

#include "mldsa_keygen.h"
#include "mldsa_sign.h"
#include "mldsa_verify.h"
