/* The product in place, with or without the flips. Where the primitive refuses, as it may, the
 * product is made here, so that there is one right answer. */
#include "hqc_primitives.h"

static void add_shifted(uint32_t *out, const uint32_t *dense, uint32_t by, uint32_t n)
{
    for (uint32_t bit = 0; bit < n; bit++, by = by + 1 < n ? by + 1 : 0)
        out[by / 32] ^= (dense[bit / 32] >> bit % 32 & 1) << by % 32;
}

void check_sparse_product(uint32_t *out, const uint32_t *dense, const uint32_t *positions,
                          const uint32_t *flips, size_t weight, uint32_t n, int has_flips)
{
    const uint32_t last = n / 32, top = (1u << n % 32) - 1;
    memcpy(out, dense, 4 * (last + 1));
    out[last] &= top;
    if (!hqc_try_sparse_product(out, out, positions, has_flips ? flips : NULL, weight, n)) {
        memset(out, 0, 4 * (last + 1));
        for (size_t term = 0; term < weight; term++) {
            add_shifted(out, dense, positions[term], n);
            out[flips[term] / 32] ^= (uint32_t)has_flips << flips[term] % 32;
        }
    }
    out[last] &= top;
}
