/* SampleInBall: algorithm 29 of FIPS 204. */
#include "masks.h"
#include "mldsa_primitives.h"

void mldsa_sample_in_ball(int32_t c[N], pq_sponge *sponge, uint32_t tau, int32_t scale)
{
    pq_wipe(c, N * sizeof *c); /* first, since the sponge is still permuting */
    pq_sponge_poll(sponge);
    const uint32_t *block = pq_sponge_block(sponge);
    uint32_t signs = block[0], later_signs = block[1];

    const uint8_t *byte = (const uint8_t *)block + 8, *end = (const uint8_t *)block + SHAKE256_RATE;
    const int32_t to_negative = Q - 2 * scale;
    for (uint32_t i = N - tau; i < N; pq_sponge_poll(sponge)) {
        /* Sixteen coefficients at most between polls, and the sixteen signs for them. */
        uint32_t these_signs = signs;
        signs = signs >> 16 | later_signs << 16, later_signs >>= 16;
        for (const uint32_t stop = i + 16 < N ? i + 16 : N; i < stop;) {
            if (__builtin_expect(byte == end, 0))
                byte = (const uint8_t *)pq_sponge_block(sponge), end = byte + SHAKE256_RATE;
            const uint32_t j = *byte++;
            if (__builtin_expect(j > i, 0))
                continue;
            c[i++] = c[j];
            c[j] = scale + (to_negative & (int32_t)pq_opaque(-(these_signs & 1)));
            these_signs >>= 1;
        }
    }
}
