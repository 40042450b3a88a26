/* The repeated Reed-Muller code RM(1, 7). Symbol t of a copy is its bit t ^ 7.
 *
 * Decoding looks for the peak of a transform. The rank of a value is its magnitude, then its index
 * inverted, then its sign. The includer gives the search, in which a `peak` begins as 0:
 *
 *     with_low(peak, both, index)     takes in the signed low half of `both`
 *     with_high(peak, both, index)    and the rest of it
 *     moved(peak, step)               says that the next index is `step` on. The first is 0
 *     rank_of(peak)                   gives the highest rank so far
 */
#include "hqc_primitives.h"

enum { SYMBOLS = 128, COPY_WORDS = SYMBOLS / 32 };

PQ_INLINE uint32_t mask_of_bit(uint32_t byte, int bit) { return pq_mask_if_negative(byte << (31 - bit)); }

void hqc_reed_muller_add(uint32_t *words, const uint8_t *bytes, size_t count, size_t copies)
{
    static const uint32_t rows[5] = {0x55555555, 0x33333333, 0x0F0F0F0F, 0xFF00FF00, 0xFFFF0000};
    for (; count--; bytes++) {
        uint32_t first = mask_of_bit(*bytes, 7);
#pragma GCC unroll 5
        for (int bit = 0; bit < 5; bit++)
            first ^= rows[bit] & mask_of_bit(*bytes, bit);
        const uint32_t odd = mask_of_bit(*bytes, 5), upper = mask_of_bit(*bytes, 6);
        for (size_t copy = 0; copy < copies; copy++, words += COPY_WORDS) {
            words[0] ^= first, words[1] ^= first ^ odd;
            words[2] ^= first ^ upper, words[3] ^= first ^ odd ^ upper;
        }
    }
}

/* Decoding takes two blocks at once, one in each half of a word. */

PQ_INLINE void hadamard(uint32_t *x, int layers)
{
#pragma GCC unroll 4
    for (int layer = 0; layer < layers; layer++)
#pragma GCC unroll 16
        for (int i = 0; i < 1 << layers; i++)
            if (!(i & 1 << layer)) {
                const uint32_t a = x[i], b = x[i | 1 << layer];
                x[i] = a + b, x[i | 1 << layer] = a - b;
            }
}

/* Counts the copies that have each of 16 symbols set, and does the first four layers. */
static void count_symbols(uint32_t *out, const uint32_t *words, uint32_t shift, size_t copies)
{
    uint32_t nibbles[4] = {0, 0, 0, 0}, x[16];
    const uint32_t *const second_block = words + copies * COPY_WORDS;
    for (size_t at = 0; at < copies * COPY_WORDS; at += COPY_WORDS) {
        const uint32_t both = (words[at] >> shift & 0xFFFF) | second_block[at] >> shift << 16;
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            nibbles[i] += both >> i & 0x11111111;
    }
#pragma GCC unroll 16
    for (int bit = 0; bit < 16; bit++)
        x[bit ^ 7] = nibbles[bit % 4] >> bit / 4 * 4 & 0x000F000F;
    hadamard(x, 4);
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++)
        out[i] = x[i];
}

static uint8_t byte_of(uint32_t rank) { return (uint8_t)~((rank >> 1 & 127) | rank << 7); }

void hqc_reed_muller_decode(uint8_t *bytes, const uint32_t *words, size_t count, size_t copies)
{
    uint32_t f[SYMBOLS];
    for (; count; count -= 2, bytes += 2, words += 2 * copies * COPY_WORDS) {
        for (uint32_t start = 0; start < SYMBOLS; start += 16)
            count_symbols(f + start, words + start / 32, start % 32, copies);
        for (uint32_t start = 0; start < SYMBOLS; start += 16)
            f[start] -= 8 * copies * 0x00010001; /* as if each count were less copies / 2 */

        uint32_t low = 0, high = 0;
        for (uint32_t column = 0; column < 16; column++) {
            uint32_t x[8];
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++)
                x[i] = f[16 * i + column];
            hadamard(x, 3);
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++) {
                const int32_t step = i < 7 ? 16 : 1 - 7 * 16;
                low = moved(with_low(low, x[i], 16 * i + column), step);
                high = moved(with_high(high, x[i], 16 * i + column), step);
            }
        }
        bytes[0] = byte_of(rank_of(low)), bytes[1] = byte_of(rank_of(high));
    }
    pq_wipe(f, sizeof f);
}
