/* masked.c, mended. It finishes with one share, and then sends public values along the same path
 * before it touches the other. So no hardware register ever goes from one share to the other. */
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
                     "xor t0, t0, %2\n"
                     "sw  t0, 0(%1)\n"
                     "lw  t0, 4(%1)\n" /* a public word, through the RAM's output and into t0 */
                     "sw  t0, 4(%1)\n" /* and through the store's path */
                     "lw  t1, 4(%0)\n"
                     "sw  t1, 4(%1)"
                     :
                     : "r"(shares), "r"(results), "r"(plain)
                     : "t0", "t1", "memory");
    PQ_TRACE_STOP();
    return 0;
}
