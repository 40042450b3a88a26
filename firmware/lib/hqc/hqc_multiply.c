/* Karatsuba's multiplication, down to single blocks. */
#include "hqc_primitives.h"

enum { BLOCK = HQC_BLOCK_WORDS };

/* The low half of f plus its high half, which may be a block shorter. */
PQ_INLINE void fold(uint32_t *restrict sum, const uint32_t *f, size_t low, size_t high)
{
    const uint32_t *upper = f + low, *const end = upper + high;
    for (; upper != end; sum += BLOCK, f += BLOCK, upper += BLOCK)
#pragma GCC unroll 4
        for (int i = 0; i < BLOCK; i += 3) {
            const uint32_t a = f[i], b = upper[i], c = f[i + 1], d = upper[i + 1];
            const uint32_t e = f[i + 2], g = upper[i + 2];
            sum[i] = a ^ b, sum[i + 1] = c ^ d, sum[i + 2] = e ^ g;
        }
    if (high < low)
        memcpy(sum, f, 4 * BLOCK);
}

/* `out` holds the low and the high product, in four quarters; the last may be short. All three
 * products are added across the middle two. */
PQ_INLINE void combine(uint32_t *out, const uint32_t *middle, size_t quarter, int has_last)
{
    uint32_t *const second = out + quarter, *const third = second + quarter;
    const uint32_t *const last = third + quarter, *const upper = middle + quarter;
#pragma GCC unroll 12
    for (int i = 0; i < BLOCK; i++) {
        const uint32_t a = second[i], b = third[i], c = out[i], d = middle[i], e = upper[i];
        const uint32_t f = has_last ? last[i] : 0, shared = a ^ b;
        second[i] = shared ^ c ^ d;
        third[i] = shared ^ e ^ f;
    }
}

PQ_INLINE void multiply(uint32_t *out, const uint32_t *a, const uint32_t *b, size_t blocks,
                        uint32_t *scratch)
{
    blocks == 1 ? hqc_block_product(out, a, b) : hqc_multiply(out, a, b, blocks, scratch);
}

void hqc_multiply(uint32_t *out, const uint32_t *a, const uint32_t *b, size_t blocks,
                  uint32_t *scratch)
{
    const size_t high_blocks = blocks / 2, low_blocks = blocks - high_blocks;
    const size_t low = low_blocks * BLOCK, high = high_blocks * BLOCK;
    uint32_t *const middle = scratch, *const rest = scratch + 2 * low;

    fold(out, a, low, high);
    fold(out + low, b, low, high);
    multiply(middle, out, out + low, low_blocks, rest);
    multiply(out, a, b, low_blocks, rest);
    multiply(out + 2 * low, a + low, b + low, high_blocks, rest);

    size_t at = 0;
    for (; at < 2 * high - low; at += BLOCK)
        combine(out + at, middle + at, low, 1);
    for (; at < low; at += BLOCK)
        combine(out + at, middle + at, low, 0);
}
