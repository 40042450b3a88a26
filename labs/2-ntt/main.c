/* Times your NTT, and compares it with the library's. */
#include <pqcore.h>
#include <pqcore/ntt.h>

#define ROOT 1753

void ntt(uint32_t f[MLDSA_N], const uint32_t twiddles[MLDSA_N]);

static uint32_t f[MLDSA_N], twiddles[MLDSA_N];
static int32_t expected[MLDSA_N];

static unsigned reversed(unsigned byte)
{
    unsigned result = 0;
    for (int bit = 0; bit < 8; bit++)
        result = result << 1 | (byte >> bit & 1);
    return result;
}

int main(void)
{
    uint32_t power = 1;
    for (unsigned i = 0; i < MLDSA_N; i++) {
        twiddles[reversed(i)] = power;
        power = pq_mod_mul_dil(power, ROOT);
        expected[i] = f[i] = i;
    }
    mldsa_ntt(expected);

    uint32_t start = pq_cycles();
    ntt(f, twiddles);
    printf("%u cycles\n", (unsigned)(pq_cycles() - start));

    for (int i = 0; i < MLDSA_N; i++) {
        if (f[i] != (uint32_t)expected[i]) {
            printf("f[%d] is %u, and should be %u\n", i, (unsigned)f[i], (unsigned)expected[i]);
            return 1;
        }
    }
    puts("correct");
    return 0;
}
