/* ML-DSA-44, from table 1 of FIPS 204. */
#define SET 44
enum { K = 4, L = 4, ETA = 2, TAU = 39, OMEGA = 80, LAMBDA = 128 };
enum { GAMMA1_BITS = 17, GAMMA2_DIVISOR = 88 };

#include "mldsa_keygen.h"
#include "mldsa_sign.h"
#include "mldsa_verify.h"
