/* A secret table index. The time is the same for every key here, but a cache would show the index. */
#include <pqcore.h>

static const uint8_t SBOX[16] = {12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2};

__attribute__((noinline)) static uint8_t substitute(uint8_t nibble)
{
#ifdef MENDED /* Read every entry, and keep one with a mask. */
    uint32_t result = 0;
    for (uint32_t i = 0; i < 16; i++) {
        uint32_t is_it = (uint32_t)((int32_t)((i ^ nibble) - 1) >> 31);
        __asm__("" : "+r"(is_it)); /* so that the compiler cannot turn the mask into a branch */
        result |= SBOX[i] & is_it;
    }
    return (uint8_t)result;
#else
    return SBOX[nibble];
#endif
}

int main(void)
{
    uint8_t key = 9;
    PQ_SECRET(&key, sizeof key);
    uint8_t result = substitute((key ^ 3) & 15);
    PQ_PUBLIC(&result, sizeof result);
    printf("%d\n", result);
    return 0;
}
