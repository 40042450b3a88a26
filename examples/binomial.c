/* Takes the place of the library's mlkem_cbd2: 256 coefficients in [0, q), from 128 bytes. */
#include <pqcore_isa.h>

typedef uint32_t __attribute__((may_alias)) word;

void mlkem_cbd2(int16_t *f, const void *in)
{
    word *pairs = (word *)f;
    const word *bits = in;
#pragma GCC unroll 4
    for (int i = 0; i < 32; i++, pairs += 4) {
        const uint32_t four_bytes = bits[i];
        pairs[0] = binomial(four_bytes);
        pairs[1] = binomial(four_bytes >> 8);
        pairs[2] = binomial(four_bytes >> 16);
        pairs[3] = binomial(four_bytes >> 24);
    }
}
