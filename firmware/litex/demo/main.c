/* ML-KEM-768 and ML-DSA-65 in LiteX, with a timer interrupt running. It prints each one's cycles.
 *
 * The seeds are fixed, so that every run is the same. Real ones must be fresh and secret. */
#include <stdio.h>
#include <string.h>

#include <irq.h>
#include <libbase/uart.h>

#include <pqcore/fatal.h>
#include <pqcore/mldsa.h>
#include <pqcore/mlkem.h>
#include <pqcore/sha3.h>

#define TICK_CYCLES 50000 /* a millisecond at 50 MHz */
#define ALIGNED __attribute__((aligned(4)))

static uint8_t ek[MLKEM768_EK_BYTES] ALIGNED, dk[MLKEM768_DK_BYTES] ALIGNED;
static uint8_t ciphertext[MLKEM768_CT_BYTES] ALIGNED, signature[MLDSA65_SIG_BYTES] ALIGNED;
static uint8_t pk[MLDSA65_PK_BYTES] ALIGNED, sk[MLDSA65_SK_BYTES] ALIGNED;
static volatile unsigned int ticks;

void pq_fatal(const char *message)
{
    printf("pqcore: %s\n", message);
    irq_setie(1);
    for (;;) {
    }
}

static void tick(void)
{
    timer0_ev_pending_write(1);
    ticks++;
}

static void start_timer(void)
{
    timer0_en_write(0);
    timer0_load_write(TICK_CYCLES);
    timer0_reload_write(TICK_CYCLES);
    timer0_en_write(1);
    timer0_ev_pending_write(1);
    timer0_ev_enable_write(1);
    irq_attach(TIMER0_INTERRUPT, tick);
    irq_setmask(irq_getmask() | 1 << TIMER0_INTERRUPT);
}

static unsigned int cycles(void)
{
    unsigned int now;
    __asm__ volatile("rdcycle %0" : "=r"(now) : : "memory");
    return now;
}

#define TIMED(function, ...)                                                                       \
    do {                                                                                           \
        uart_sync();                                                                               \
        const unsigned int start = cycles();                                                       \
        const int failed = function(__VA_ARGS__);                                                  \
        printf("%-16s %9u cycles\n", #function, cycles() - start);                                 \
        if (failed)                                                                                \
            pq_fatal(#function " failed");                                                         \
    } while (0)

static void show(const char *what, const uint8_t bytes[32])
{
    printf("%-16s ", what);
    for (int i = 0; i < 32; i++)
        printf("%02x", bytes[i]);
    printf("\n");
}

int main(void)
{
    irq_setmask(0);
    irq_setie(1);
    uart_init();
    start_timer();

    uint8_t seed[96] ALIGNED, sent[32] ALIGNED, received[32] ALIGNED, digest[32];
    shake256(seed, sizeof seed, (const uint8_t *)"demo", 4);

    TIMED(mlkem768_keygen, ek, dk, seed);
    TIMED(mlkem768_encaps, ciphertext, sent, ek, seed + 64);
    TIMED(mlkem768_decaps, received, ciphertext, dk);
    if (memcmp(sent, received, sizeof sent))
        pq_fatal("the two shared keys differ");
    show("shared key", received);

    TIMED(mldsa65_keygen, pk, sk, seed);
    TIMED(mldsa65_sign, signature, sent, sizeof sent, NULL, 0, sk, NULL);
    TIMED(mldsa65_verify, signature, sizeof signature, sent, sizeof sent, NULL, 0, pk);
    sha3_256(digest, signature, sizeof signature);
    show("signature's hash", digest);

    printf("done, after %u timer interrupts\n", ticks);
    return 0;
}
