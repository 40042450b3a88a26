/* Choices without branches. A mask is all ones or zero. */
#ifndef PQCORE_MASKS_H
#define PQCORE_MASKS_H

#include "bytes.h"

/* A compiler that knew that a value is one of two could branch on it. */
PQ_INLINE uint32_t pq_opaque(uint32_t x)
{
    __asm__("" : "+r"(x));
    return x;
}

PQ_INLINE uint32_t pq_mask_if_negative(uint32_t x) { return pq_opaque((uint32_t)((int32_t)x >> 31)); }

PQ_INLINE uint32_t pq_mask_if_zero(uint32_t x) { return pq_mask_if_negative(~x & (x - 1)); }

PQ_INLINE uint32_t pq_select(uint32_t mask, uint32_t if_set, uint32_t otherwise)
{
    return otherwise ^ (mask & (if_set ^ otherwise));
}

/* It takes the place of a division, whose time varies on other cores. */
PQ_INLINE uint32_t pq_high_product(uint32_t a, uint32_t b) { return (uint32_t)((uint64_t)a * b >> 32); }

#endif
