/* Calls one function with the arguments that meter.py has left at `block`. It prints a zero, the
 * result, the cycles, the number of interrupts, and then all the buffers. */
#include <pqcore/fatal.h>
#include <pqcore/sha3.h>
#include <pqcore_isa.h>

#define DEVICE ((volatile uint32_t *)0x10000000)
enum { PRINT, FINISH, SILENCE };

extern struct {
    uint32_t arguments[8], word_count, words[];
} block;
uint32_t callee(uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t);

static volatile uint32_t interrupts;

static uint32_t cycles(void)
{
    uint32_t now;
    __asm__ volatile("rdcycle %0" : "=r"(now) : : "memory");
    return now;
}

/* It spoils whatever the interrupted code has left in a unit. A test may have its own. */
__attribute__((weak)) void interrupted(void)
{
#if PQ_HAS_KECCAK_CLEAR
    uint8_t digest[32];
    sha3_256(digest, (const uint8_t *)"tick", 4);
#endif
#if PQ_HAS_KARATS_1
    karats_1(interrupts, 0x12345678);
    karats_2(0x9ABCDEF0, interrupts);
#endif
    interrupts++;
    DEVICE[SILENCE] = 0;
}

/* A failure prints a word of all ones, and then a word for each letter of its message. */
void pq_fatal(const char *message)
{
    DEVICE[PRINT] = UINT32_MAX;
    while (*message)
        DEVICE[PRINT] = (uint8_t)*message++;
    for (;;)
        DEVICE[FINISH] = 0;
}

void trapped(uint32_t cause) { pq_fatal(cause == 2 ? "illegal instruction" : "a trap"); }

int main(void)
{
    const uint32_t *const a = block.arguments, start = cycles();
    const uint32_t value = callee(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
    const uint32_t elapsed = cycles() - start;
    DEVICE[PRINT] = 0;
    DEVICE[PRINT] = value;
    DEVICE[PRINT] = elapsed;
    DEVICE[PRINT] = interrupts;
    for (uint32_t n = 0; n < block.word_count; n++)
        DEVICE[PRINT] = block.words[n];
    for (;;)
        DEVICE[FINISH] = 0;
}
