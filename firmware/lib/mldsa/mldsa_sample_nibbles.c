/* The rejections of RejBoundedPoly: algorithm 31 of FIPS 204. */
#include "mldsa_primitives.h"

uint8_t *mldsa_sample_nibbles(uint8_t *at, const uint8_t *end, const uint32_t *block,
                              uint32_t limit, pq_sponge *running)
{
    for (uint32_t n = 0; n < SHAKE256_RATE / 4 && at < end; n++) {
        if (n % 4 == 1) /* which includes the last word */
            pq_sponge_poll(running);
        uint32_t word = block[n];
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++, word >>= 4) {
            *at = (uint8_t)word;
            /* Which nibbles are rejected is independent of those that are kept. */
            at = (uint8_t *)pq_public_sum((uintptr_t)at, (word & 15) < limit);
        }
    }
    return at;
}
