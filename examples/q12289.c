/* Multiplies two polynomials mod 12289 and X^512 + 1, and prints each step's cycles.
 *
 *     pqcore run q12289.c --extension q12289.py */
#include <pqcore.h>

enum { N = 512, Q = 12289, SHIFT = 100, FACTOR = 7 };

/* q12289.py generates these. */
void falcon_ntt(int16_t f[N]);
void falcon_intt(int16_t f[N]);
void falcon_pointwise(int16_t h[N], const int16_t f[N], const int16_t g[N]);

static _Alignas(4) int16_t f[N], g[N] = {[SHIFT] = FACTOR}, h[N];

int main(void)
{
    for (uint32_t i = 0; i < N; i++)
        f[i] = h[i] = (int16_t)pq_mod_mul_falcon(i, i + 1);
    falcon_ntt(g);

    uint32_t start = pq_cycles();
    falcon_ntt(h);
    uint32_t transformed = pq_cycles();
    falcon_pointwise(h, h, g);
    uint32_t multiplied = pq_cycles();
    falcon_intt(h);
    uint32_t end = pq_cycles();

    /* Times FACTOR X^SHIFT: coefficients move up, and change sign as they wrap around. */
    for (int i = 0; i < N; i++) {
        int wanted = i < SHIFT ? Q - f[i + N - SHIFT] : f[i - SHIFT];
        if (h[i] != wanted * FACTOR % Q) {
            printf("coefficient %d is wrong\n", i);
            return 1;
        }
    }
    printf("NTT %u, pointwise %u, inverse %u cycles\n", (unsigned)(transformed - start),
           (unsigned)(multiplied - transformed), (unsigned)(end - multiplied));
    return 0;
}
