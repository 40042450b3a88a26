/* The sponge in the keccak unit. The unit's position equals the sponge's. A permutation starts as
 * soon as it is sure to be needed, and runs while the caller goes on. */
#include <pqcore_isa.h>

#include "keccak_unit.h"
#include "sponge.h"

/* One to three bytes, which end at position `end`. */
PQ_INLINE void absorb_few(const uint8_t *in, size_t count, size_t end)
{
    uint32_t word = in[0];
    if (count > 1)
        word |= (uint32_t)in[1] << 8;
    if (count > 2)
        word |= (uint32_t)in[2] << 16;
    keccak_absorb(word);
    keccak_seek(end);
}

PQ_INLINE void squeeze_few(uint8_t *out, size_t count, size_t end)
{
    const uint32_t word = keccak_squeeze();
    keccak_seek(end);
    out[0] = (uint8_t)word;
    if (count > 1)
        out[1] = (uint8_t)(word >> 8);
    if (count > 2)
        out[2] = (uint8_t)(word >> 16);
}

/* From an aligned buffer, within one block. The unit takes words at any position. */
PQ_INLINE void absorb_aligned(const uint8_t *in, size_t length, size_t end)
{
    absorb_words((const pq_word *)in, length);
    if (length % 4)
        absorb_few(in + (length & ~(size_t)3), length % 4, end);
}

PQ_INLINE void squeeze_aligned(uint8_t *out, size_t length, size_t end)
{
    squeeze_words((pq_word *)out, length);
    if (length % 4)
        squeeze_few(out + (length & ~(size_t)3), length % 4, end);
}

PQ_INLINE size_t least(size_t a, size_t b) { return a < b ? a : b; }

/* The general cases are functions of their own, so that the short ones need no stack frame. */
static __attribute__((noinline)) void absorb_any(pq_sponge *sponge, const uint8_t *in, size_t length)
{
    size_t position = sponge->position;
    while (length) {
        size_t part = least(length, sponge->rate - position);
        if (pq_is_aligned(in)) {
            absorb_aligned(in, part, position + part);
        } else {
            part = least(part, -(uintptr_t)in % 4);
            absorb_few(in, part, position + part);
        }
        in += part, length -= part, position += part;
        if (position == sponge->rate) {
            keccak_permute();
            position = 0;
        }
    }
    sponge->position = position;
}

static __attribute__((noinline)) void squeeze_any(pq_sponge *sponge, uint8_t *out, size_t length)
{
    size_t position = sponge->position;
    while (length) {
        if (position == sponge->rate) {
            keccak_permute();
            position = 0;
        }
        size_t part = least(length, sponge->rate - position);
        if (pq_is_aligned(out)) {
            squeeze_aligned(out, part, position + part);
        } else {
            part = least(part, -(uintptr_t)out % 4);
            squeeze_few(out, part, position + part);
        }
        out += part, length -= part, position += part;
    }
    sponge->position = position;
}

void pq_sponge_start(pq_sponge *sponge, size_t rate)
{
    keccak_clear();
    sponge->rate = rate;
    sponge->position = 0;
    sponge->words_are_used = 0;
}

void pq_sponge_absorb(pq_sponge *sponge, const uint8_t *in, size_t length)
{
    const size_t position = sponge->position;
    if (__builtin_expect(length < sponge->rate - position && pq_is_aligned(in), 1))
        absorb_aligned(in, length, sponge->position = position + length);
    else
        absorb_any(sponge, in, length);
}

void pq_sponge_finish(pq_sponge *sponge, uint8_t domain)
{
    const size_t rate = sponge->rate;
    keccak_absorb(domain);
    keccak_seek(rate - 1);
    keccak_absorb(0x80);
    keccak_permute();
    sponge->position = 0;
}

void pq_sponge_squeeze(pq_sponge *sponge, uint8_t *out, size_t length)
{
    const size_t position = sponge->position;
    if (__builtin_expect(length <= sponge->rate - position && pq_is_aligned(out), 1))
        squeeze_aligned(out, length, sponge->position = position + length);
    else
        squeeze_any(sponge, out, length);
}

const uint32_t *pq_sponge_block(pq_sponge *sponge)
{
    if (sponge->position)
        keccak_permute();
    sponge->position = 0;
    sponge->words_are_used = 1;
    squeeze_words(sponge->words, sponge->rate);
    keccak_permute(); /* free: it ends long before the caller has read this block */
    return sponge->words;
}

void pq_sponge_pause(pq_sponge *sponge)
{
    sponge->words_are_used = 1;
    sponge->unit_position = save_unit(sponge->words);
}

void pq_sponge_resume(pq_sponge *sponge) { restore_unit(sponge->words, sponge->unit_position); }

void pq_sponge_end(pq_sponge *sponge)
{
    if (__builtin_expect(sponge->words_are_used, 0)) {
        volatile uint32_t *words = sponge->words;
#pragma GCC unroll 50
        for (int i = 0; i < UNIT_WORDS; i++)
            words[i] = 0;
    }
    keccak_clear();
}
