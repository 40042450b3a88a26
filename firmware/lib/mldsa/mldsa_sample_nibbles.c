/* The rejections of RejBoundedPoly: algorithm 31 of FIPS 204. */
#include "mldsa_primitives.h"

uint8_t *mldsa_sample_nibbles(uint8_t *at, const uint8_t *end, const uint32_t *block,
                              uint32_t limit)
{
    for (const uint32_t *last = block + SHAKE256_RATE / 4; block != last && at < end; block++) {
        uint32_t word = *block;
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++, word >>= 4) {
            *at = (uint8_t)word;
            at += (word & 15) < limit;
        }
    }
    return at;
}
