/* Moves words between memory and the keccak unit, from its position on. */
#ifndef PQCORE_KECCAK_UNIT_H
#define PQCORE_KECCAK_UNIT_H

#include <pqcore_isa.h>

#include "bytes.h"

enum { UNIT_WORDS = 50, UNIT_BURST = 8 };

/* `count` is a constant, up to UNIT_BURST. All reads come first, so that no write waits for one. */
PQ_INLINE const pq_word *absorb_burst(const pq_word *from, int count)
{
    uint32_t words[UNIT_BURST];
#pragma GCC unroll 8
    for (int i = 0; i < count; i++)
        words[i] = ((const volatile pq_word *)from)[i];
#pragma GCC unroll 8
    for (int i = 0; i < count; i++)
        keccak_absorb(words[i]);
    return from + count;
}

PQ_INLINE pq_word *squeeze_burst(pq_word *to, int count)
{
    uint32_t words[UNIT_BURST];
#pragma GCC unroll 8
    for (int i = 0; i < count; i++)
        words[i] = keccak_squeeze();
#pragma GCC unroll 8
    for (int i = 0; i < count; i++)
        ((volatile pq_word *)to)[i] = words[i];
    return to + count;
}

/* The whole words of `length` bytes. Seeds are multiples of 32 bytes, and so leave early. */
PQ_INLINE void absorb_words(const pq_word *from, size_t length)
{
    for (const pq_word *const rows = from + length / 32 * 8; from != rows;)
        from = absorb_burst(from, 8);
    if (length & 28) {
        if (length & 16)
            from = absorb_burst(from, 4);
        if (length & 8)
            from = absorb_burst(from, 2);
        if (length & 4)
            absorb_burst(from, 1);
    }
}

PQ_INLINE void squeeze_words(pq_word *to, size_t length)
{
    for (pq_word *const rows = to + length / 32 * 8; to != rows;)
        to = squeeze_burst(to, 8);
    if (length & 28) {
        if (length & 16)
            to = squeeze_burst(to, 4);
        if (length & 8)
            to = squeeze_burst(to, 2);
        if (length & 4)
            squeeze_burst(to, 1);
    }
}

/* Gives the position, and leaves the unit wiped. */
PQ_INLINE uint32_t save_unit(pq_word words[UNIT_WORDS])
{
    const uint32_t position = keccak_tell();
    keccak_seek(0);
    squeeze_words(words, 4 * UNIT_WORDS);
    keccak_clear();
    return position;
}

PQ_INLINE void restore_unit(const pq_word words[UNIT_WORDS], uint32_t position)
{
    keccak_clear();
    absorb_words(words, 4 * UNIT_WORDS);
    keccak_seek(position);
}

#endif
