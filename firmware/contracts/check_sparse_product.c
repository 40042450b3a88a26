/* The product in place, with or without the flips. Where the primitive refuses, as it may, the
 * product is made here, so that there is one right answer. */
#include "hqc_primitives.h"

/* Multiplies `dense` by the sparse polynomial, mod X^n - 1. */
static void multiply(uint32_t *dense, const uint32_t *positions, size_t weight, uint32_t n)
{
    const uint32_t last = n / 32;
    uint32_t whole[2 * last + 2];
    memset(whole, 0, sizeof whole);
    for (size_t term = 0; term < weight; term++) {
        uint32_t *const from = whole + positions[term] / 32;
        const uint32_t shift = positions[term] % 32;
        for (uint32_t i = 0; i <= last; i++) {
            from[i] ^= dense[i] << shift;
            from[i + 1] ^= dense[i] >> 1 >> (31 - shift);
        }
    }
    for (uint32_t i = 0; i <= last; i++)
        dense[i] = whole[i] ^ whole[last + i] >> n % 32 ^ whole[last + i + 1] << (32 - n % 32);
}

void check_sparse_product(uint32_t *out, const uint32_t *dense, const uint32_t *positions,
                          const uint32_t *flips, size_t weight, uint32_t n, int has_flips)
{
    const uint32_t last = n / 32, top = (1u << n % 32) - 1;
    memcpy(out, dense, 4 * (last + 1));
    out[last] &= top;
    if (!hqc_try_sparse_product(out, out, positions, has_flips ? flips : NULL, weight, n)) {
        multiply(out, positions, weight, n);
        for (size_t term = 0; term < weight; term++)
            out[flips[term] / 32] ^= (uint32_t)has_flips << flips[term] % 32;
    }
    out[last] &= top;
}
