/* With no unit for it, the caller always falls back to hqc_multiply and hqc_flip_bits. */
#include "hqc_primitives.h"

int hqc_try_sparse_product(uint32_t *out, const uint32_t *dense, const uint32_t *positions,
                           const uint32_t *flips, size_t weight, uint32_t n)
{
    (void)out, (void)dense, (void)positions, (void)flips, (void)weight, (void)n;
    return 0;
}
