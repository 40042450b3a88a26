/* What the two demos share. */
#include <pqcore.h>
#include <pqcore/sha3.h>

/* Times a call, and ends the program if it fails. */
#define STEP(what, call)                                                                           \
    do {                                                                                           \
        uint32_t start = pq_cycles();                                                              \
        int failed = call;                                                                         \
        unsigned long cycles = pq_cycles() - start;                                                \
        printf("%-30s%9lu cycles%s\r\n", what, cycles, failed ? ", FAILED" : "");                  \
        if (failed)                                                                                \
            exit(1);                                                                               \
    } while (0)

static inline void demo_seed(uint8_t *seed, size_t length, const char *name)
{
    shake256(seed, length, (const uint8_t *)name, strlen(name));
}

static inline void show(const char *what, const uint8_t *bytes, size_t length)
{
    printf("%-22s", what);
    for (size_t i = 0; i < length; i++)
        printf("%02x", bytes[i]);
    printf("\r\n");
}
