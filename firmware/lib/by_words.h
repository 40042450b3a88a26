/* memcpy and memset, a word at a time where alignment allows. */
#ifndef PQCORE_BY_WORDS_H
#define PQCORE_BY_WORDS_H

#include <stddef.h>
#include <stdint.h>

typedef uint32_t __attribute__((may_alias)) word;

static inline void *copy_by_words(void *to, const void *from, size_t length)
{
    uint8_t *out = to, *end = out + length;
    const uint8_t *in = from;
    if ((((uintptr_t)out | (uintptr_t)in) & 3) == 0) {
        for (; end - out >= 16; out += 16, in += 16) {
            const word *source = (const word *)in;
            word a = source[0], b = source[1], c = source[2], d = source[3];
            word *target = (word *)out;
            target[0] = a, target[1] = b, target[2] = c, target[3] = d;
        }
        for (; end - out >= 4; out += 4, in += 4)
            *(word *)out = *(const word *)in;
    }
    while (out != end)
        *out++ = *in++;
    return to;
}

static inline void *fill_by_words(void *to, int value, size_t length)
{
    uint8_t *out = to, *end = out + length;
    word pattern = (uint8_t)value * 0x01010101u;
    while (out != end && ((uintptr_t)out & 3))
        *out++ = (uint8_t)value;
    for (; end - out >= 16; out += 16) {
        word *target = (word *)out;
        target[0] = target[1] = target[2] = target[3] = pattern;
    }
    for (; end - out >= 4; out += 4)
        *(word *)out = pattern;
    while (out != end)
        *out++ = (uint8_t)value;
    return to;
}

#endif
