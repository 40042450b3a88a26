/* What ML-DSA is built from. pqcore writes primitives.h from the contracts of docs/primitives.md. */
#ifndef PQCORE_MLDSA_PRIMITIVES_H
#define PQCORE_MLDSA_PRIMITIVES_H

#include <pqcore/ntt.h>

#include "primitives.h"
#include "sponge.h"

enum { N = MLDSA_N, Q = MLDSA_Q };
enum { NIBBLES_OVERRUN = 16 };

/* What picks the first or the second polynomial, for a primitive whose name ends in _of_two. */
#define MLDSA_SHIFT_OF(is_second) ((is_second) ? 9 : 19)

/* Appends a byte for each nibble of a SHAKE256 block that is below `limit`, with that nibble in its
 * low half. It returns the new `at`, and may stop on reaching `end`, or write a little past it.
 * One that takes over about 500 cycles polls the `running` sponge, so that interrupts get in. */
uint8_t *mldsa_sample_nibbles(uint8_t *at, const uint8_t *end, const uint32_t *block,
                              uint32_t limit, pq_sponge *running);

/* SampleInBall, times `scale`, from a SHAKE256 sponge that has absorbed the seed. */
void mldsa_sample_in_ball(int32_t c[N], pq_sponge *sponge, uint32_t tau, int32_t scale);

#endif
