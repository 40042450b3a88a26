/* A quick copy between any two alignments. A ciphertext's second part starts at an odd address. */
#include "bytes.h"

/* Copies rows of 16 bytes to an aligned `out` from an `in` that is not aligned, and gives how many
 * bytes that was. It reads no byte outside the source. */
PQ_INLINE size_t copy_shifted(pq_word *out, const uint8_t *in, size_t length)
{
    const uint32_t early = 4 - ((uintptr_t)in & 3), up = 8 * early, down = 32 - up;
    const pq_word *source = (const pq_word *)(in + early);
    uint32_t carried = (in[0] | in[1] << 8 | in[2] << 16) & ((1u << up) - 1);
    const size_t copied = (length - early) & ~(size_t)15;
    for (const pq_word *const end = out + copied / 4; out != end; out += 4, source += 4) {
        const uint32_t a = source[0], b = source[1], c = source[2], d = source[3];
        out[0] = carried | a << up, out[1] = a >> down | b << up;
        out[2] = b >> down | c << up, out[3] = c >> down | d << up;
        carried = d >> down;
    }
    return copied;
}

/* As memcpy, for a length of at least 8. */
static void *copy_long(void *to, const uint8_t *in, size_t length)
{
    uint8_t *out = to, *const end = out + length;
    while (!pq_is_aligned(out))
        *out++ = *in++;
    const size_t copied = pq_is_aligned(in) ? 0 : copy_shifted((pq_word *)out, in, (size_t)(end - out));
    memcpy(out + copied, in + copied, (size_t)(end - out) - copied);
    return to;
}
