/* Multiplies two ML-KEM polynomials with the NTT. Try it on each preset:
 *
 *     pqcore run multiply.c --config rv32im */
#include <pqcore.h>
#include <pqcore/ntt.h>

static _Alignas(4) int16_t f[256] = {[0] = 1, [255] = 2}; /* 1 + 2 X^255 */
static _Alignas(4) int16_t g[256] = {[1] = 3};            /* 3 X */

int main(void)
{
    uint32_t start = pq_cycles();
    mlkem_ntt(f);
    mlkem_ntt(g);
    mlkem_basemul(f, f, g);
    mlkem_intt(f);
    uint32_t cycles = pq_cycles() - start;

    mlkem_reduce(f);
    printf("%d + %d X, in %u cycles\n", f[0], f[1], (unsigned)cycles); /* X^256 is -1 */
    return 0;
}
