/* The Reed-Muller code, with a peak that is just the highest rank. */
#include "hqc_primitives.h"

PQ_INLINE uint32_t better(uint32_t best, int32_t f, uint32_t index)
{
    const uint32_t negative = pq_mask_if_negative((uint32_t)f);
    const uint32_t rank = (((f ^ negative) - negative) << 8) + 2 * (127 - index) - negative;
    return best - ((best - rank) & pq_mask_if_negative(best - rank));
}

#define with_low(peak, both, index) better(peak, (int16_t)(both), index)
#define with_high(peak, both, index) better(peak, (int32_t)((both) + 0x8000) >> 16, index)
#define moved(peak, step) ((void)(step), peak)
#define rank_of(peak) (peak)

#include "hqc_reed_muller.h"
