/* The primitives that are the same for every parameter set. docs/mldsa.md gives their ranges.
 * Every pointer is 4-byte aligned, unless it is to bytes. */
#ifndef PQCORE_MLDSA_PRIMITIVES_H
#define PQCORE_MLDSA_PRIMITIVES_H

#include <pqcore/ntt.h>

#include "sponge.h"

enum { N = MLDSA_N, Q = MLDSA_Q };
enum { NIBBLES_OVERRUN = 16 };

/* RejNTTPoly of rho and a two-byte index. It may use the Keccak unit. */
void mldsa_sample_uniform(int32_t a[N], const pq_word rho[8], uint32_t index);

/* Appends a byte for each nibble of a SHAKE256 block that is below `limit`, with that nibble in its
 * low half. It returns the new `at`, and may stop on reaching `end`, or write a little past it. */
uint8_t *mldsa_sample_nibbles(uint8_t *at, const uint8_t *end, const uint32_t *block,
                              uint32_t limit);

/* SampleInBall, times `scale`, from a SHAKE256 sponge that has absorbed the seed. */
void mldsa_sample_in_ball(int32_t c[N], pq_sponge *sponge, uint32_t tau, int32_t scale);

void mldsa_pack_t(pq_word *t1, pq_word *t0, const int32_t w[N], const int32_t s2[N]);
void mldsa_unpack_t1(int32_t t1[N], const pq_word *in);
void mldsa_unpack_t0(int32_t t0[N], const pq_word *in);
void mldsa_dot_add(int32_t w[N], const int32_t *a, const int32_t *v);

#endif
