/* Polynomial arithmetic for ML-KEM (FIPS 203, q = 3329) and ML-DSA (FIPS 204, q = 8380417).
 *
 * Every function runs in constant time. Polynomials are 4-byte aligned. An output may be the same
 * array as an input, but must not overlap one in any other way.
 *
 * The transforms and products give values congruent mod q to the standard's, in its order, with no
 * Montgomery factor. Each takes values in [0, q), or the output of a step that can precede it:
 * ntt -> product -> intt -> ntt, ntt -> intt, and product -> product. On every core, results lie in
 *
 *                 ntt and product     intt
 *     ML-KEM      [0, 32767]          [0, 2q]
 *     ML-DSA      [-16q, 16q]         [-5q, 5q]
 *
 * Call reduce before comparing, packing, adding or subtracting them.
 */
#ifndef PQCORE_NTT_H
#define PQCORE_NTT_H

#include <stdint.h>

#define MLKEM_N 256
#define MLKEM_Q 3329
#define MLDSA_N 256
#define MLDSA_Q 8380417

#ifdef __cplusplus
extern "C" {
#endif

/* The transform and its inverse, in place. The inverse is fully scaled. */
void mlkem_ntt(int16_t f[MLKEM_N]);
void mlkem_intt(int16_t f[MLKEM_N]);
void mldsa_ntt(int32_t w[MLDSA_N]);
void mldsa_intt(int32_t w[MLDSA_N]);

/* The product of two transforms, into the first argument. */
void mlkem_basemul(int16_t h[MLKEM_N], const int16_t f[MLKEM_N], const int16_t g[MLKEM_N]);
void mldsa_pointwise(int32_t c[MLDSA_N], const int32_t a[MLDSA_N], const int32_t b[MLDSA_N]);

/* c = a + b and c = a - b. Inputs must be in [0, q), and so are the results. */
void mlkem_add(int16_t c[MLKEM_N], const int16_t a[MLKEM_N], const int16_t b[MLKEM_N]);
void mlkem_sub(int16_t c[MLKEM_N], const int16_t a[MLKEM_N], const int16_t b[MLKEM_N]);
void mldsa_add(int32_t c[MLDSA_N], const int32_t a[MLDSA_N], const int32_t b[MLDSA_N]);
void mldsa_sub(int32_t c[MLDSA_N], const int32_t a[MLDSA_N], const int32_t b[MLDSA_N]);

/* From any values to [0, q), in place. */
void mlkem_reduce(int16_t f[MLKEM_N]);
void mldsa_reduce(int32_t w[MLDSA_N]);

#ifdef __cplusplus
}
#endif

#endif
