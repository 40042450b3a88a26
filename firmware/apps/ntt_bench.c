/* Times each NTT kernel, and prints its cycles only if its result is right.
 *
 * The seed, the multiplier and a checksum for each kernel come from pqcore/bench/ntt.py, which
 * does the same steps with the Python reference. */
#include <pqcore.h>
#include <pqcore/ntt.h>

#define N 256

static uint32_t state;
static int failures;

static uint32_t random_below(uint32_t q)
{
    state = state * MULTIPLIER + 1;
    return (uint32_t)((uint64_t)state * q >> 32);
}

static void report(const char *kernel, uint32_t cycles, int right)
{
    if (right)
        printf("%-16s%6lu\r\n", kernel, (unsigned long)cycles);
    else
        printf("%-16s WRONG RESULT\r\n", kernel);
    failures += !right;
}

/* The check reduces a copy, so that the next kernel gets this one's output as it is. */
#define MEASURE(scheme, kernel, ...)                                                               \
    do {                                                                                           \
        uint32_t start = pq_cycles();                                                              \
        scheme##_##kernel(__VA_ARGS__);                                                            \
        uint32_t cycles = pq_cycles() - start, checksum = 0;                                       \
        memcpy(copy, f, sizeof copy);                                                              \
        scheme##_reduce(copy);                                                                     \
        for (int i = 0; i < N; i++)                                                                \
            checksum = checksum * MULTIPLIER + (uint32_t)copy[i];                                  \
        report(#scheme "_" #kernel, cycles, checksum == CHECKSUM_##scheme##_##kernel);             \
    } while (0)

#define BENCHMARK(scheme, coefficient, product)                                                    \
    static void scheme##_benchmark(void)                                                           \
    {                                                                                              \
        _Alignas(4) coefficient f[N], g[N], copy[N];                                               \
        state = SEED;                                                                              \
        for (int i = 0; i < N; i++) {                                                              \
            f[i] = (coefficient)random_below(Q_##scheme);                                          \
            g[i] = (coefficient)random_below(Q_##scheme);                                          \
        }                                                                                          \
        MEASURE(scheme, ntt, f);                                                                   \
        MEASURE(scheme, product, f, f, g);                                                         \
        MEASURE(scheme, intt, f);                                                                  \
    }

BENCHMARK(mldsa, int32_t, pointwise)
BENCHMARK(mlkem, int16_t, basemul)

int main(void)
{
    /* A board prints the table again at each key; a simulation's input has ended. */
    do {
        printf("\r\nkernel          cycles\r\n");
        mldsa_benchmark();
        mlkem_benchmark();
    } while (getchar() != EOF);
    return failures;
}
