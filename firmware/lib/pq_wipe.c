#include "bytes.h"

void pq_wipe(void *words, size_t bytes)
{
    volatile pq_word *at = words, *const end = at + bytes / 4;
    for (volatile pq_word *const rows = end - bytes / 4 % 32; at != rows; at += 32)
#pragma GCC unroll 32
        for (int i = 0; i < 32; i++)
            at[i] = 0;
    while (at != end)
        *at++ = 0;
}
