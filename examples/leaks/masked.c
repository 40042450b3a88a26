/* unmasked.c with the key in two shares. Each value alone is random, so it is right on paper.
 *
 * But the two loads come one after the other. The second share then replaces the first in the same
 * hardware register, and the bits that change are their xor, which is the key. */
#include <pqcore.h>

uint32_t key = 0, plain = 0x000000FF, mask, shares[2], results[2];

int main(void)
{
    PQ_SECRET(&key, sizeof key);
    PQ_MASK(&mask, sizeof mask); /* on a board, fill it from a random generator first */
    shares[0] = key ^ mask;
    shares[1] = mask;

    PQ_TRACE_START();
    __asm__ volatile("lw  t0, 0(%0)\n"
                     "lw  t1, 4(%0)\n"
                     "xor t0, t0, %2\n"
                     "sw  t0, 0(%1)\n"
                     "sw  t1, 4(%1)"
                     :
                     : "r"(shares), "r"(results), "r"(plain)
                     : "t0", "t1", "memory");
    PQ_TRACE_STOP();
    return 0;
}
