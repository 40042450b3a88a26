/* A signature's hints: their positions, row after row, in OMEGA bytes, then where each row ends.
 * They are public, so this code may branch on them. */
#ifndef PQCORE_MLDSA_HINTS_H
#define PQCORE_MLDSA_HINTS_H

#include "masks.h"
#include "mldsa_set.h"

/* Which bit is the lowest that is set. Each 5 bits of this de Bruijn sequence occur only once. */
PQ_INLINE uint32_t lowest_bit(uint32_t word)
{
    static const uint8_t bit_of[32] = {0,  1,  28, 2,  29, 14, 24, 3, 30, 22, 20, 15, 25, 17, 4,  8,
                                       31, 27, 13, 23, 21, 19, 16, 7, 26, 12, 18, 6,  11, 5,  10, 9};
    return bit_of[pq_opaque(word & -word) * 0x077CB531u >> 27];
}

/* HintBitPack, from K rows of N bits, of which at most OMEGA are set. */
static void pack_hints(uint8_t *out, const uint32_t *bits)
{
    uint32_t count = 0;
    memset(out, 0, OMEGA);
    for (uint32_t row = 0; row < K; row++) {
        for (uint32_t first = 0; first < N; first += 32)
            for (uint32_t word = *bits++; word; word &= word - 1)
                out[count++] = (uint8_t)(first + lowest_bit(word));
        out[OMEGA + row] = (uint8_t)count;
    }
}

/* The checks of HintBitUnpack, which leave each set of hints just one encoding. */
static int hints_are_malformed(const uint8_t *hints)
{
    uint32_t at = 0;
    for (uint32_t row = 0; row < K; row++) {
        const uint32_t end = hints[OMEGA + row];
        if (end < at || end > OMEGA)
            return 1;
        for (const uint32_t first = at; at < end; at++)
            if (at > first && hints[at] <= hints[at - 1])
                return 1;
    }
    for (; at < OMEGA; at++)
        if (hints[at])
            return 1;
    return 0;
}

/* x / divisor, for an x below 2^31. A compiler would divide, which takes ten times as long. */
#define LOG2(x) (31 - __builtin_clz(x))
#define QUOTIENT(x, divisor) \
    (pq_high_product(x, (uint32_t)((1ull << (32 + LOG2(divisor))) / (divisor) + 1)) >> LOG2(divisor))

/* Moves each hinted coefficient to where its HighBits are what UseHint gives. */
static void use_hints(poly w, const uint8_t *hints, uint32_t row)
{
    const uint8_t *const end = hints + hints[OMEGA + row];
    for (const uint8_t *at = hints + (row ? hints[OMEGA + row - 1] : 0); at != end; at++) {
        uint32_t r = (uint32_t)w[*at];
        if (__builtin_expect(r >= Q, 0)) { /* on some cores, the inverse NTT's range is wider */
            r += 5 * Q;
            r -= Q * QUOTIENT(r, Q);
        }
        /* HighBits(r) is h / 2, rounded down, and LowBits(r) is positive if h is odd. */
        const uint32_t h = QUOTIENT(r + GAMMA2 - 1, GAMMA2);
        const uint32_t moved = GAMMA2 * (h - 2 + 3 * (h % 2));
        w[*at] = (int32_t)(h ? moved : Q - 1 - 2 * GAMMA2); /* q - 1 has the same HighBits as 0 */
    }
}

#endif
