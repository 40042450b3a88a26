/* The Reed-Solomon code, with products by shifts and masks. */
#include "hqc_reed_solomon.h"

static uint32_t times(uint32_t a, uint32_t b)
{
    uint32_t product = 0;
#pragma GCC unroll 8
    for (int bit = 0; bit < 8; bit++, a = doubled(a))
        product ^= a & pq_opaque(b >> bit & ONES) * 0xFF;
    return product;
}
