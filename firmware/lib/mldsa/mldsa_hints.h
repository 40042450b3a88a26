/* A signature's hints: their positions, row after row, in OMEGA bytes, then where each row ends.
 * They are public, so this code may branch on them. */
#ifndef PQCORE_MLDSA_HINTS_H
#define PQCORE_MLDSA_HINTS_H

#include "mldsa_set.h"

/* HintBitPack, from K rows of N bits, of which at most OMEGA are set. */
static void pack_hints(uint8_t *out, const uint8_t *bits)
{
    uint32_t count = 0;
    memset(out, 0, OMEGA);
    for (uint32_t row = 0; row < K; row++) {
        for (uint32_t first = 0; first < N; first += 8)
            for (uint32_t byte = *bits++, position = first; byte; byte >>= 1, position++)
                if (byte & 1)
                    out[count++] = (uint8_t)position;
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

/* Moves each hinted coefficient to where its HighBits are what UseHint gives. */
static void use_hints(poly w, const uint8_t *hints, uint32_t row)
{
    const uint32_t alpha = 2 * GAMMA2;
    for (uint32_t at = row ? hints[OMEGA + row - 1] : 0; at < hints[OMEGA + row]; at++) {
        const uint32_t r = (uint32_t)(w[hints[at]] + 5 * Q) % Q; /* from the inverse NTT's range */
        const uint32_t r1 = (r + GAMMA2 - 1) / alpha;
        const uint32_t step = r > r1 * alpha ? 1 : W1_VALUES - 1;
        w[hints[at]] = (int32_t)((r1 + step) % W1_VALUES * alpha);
    }
}

#endif
