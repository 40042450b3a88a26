/* Secret positions may not be addresses, so every position is offered to every block. */
#include "hqc_primitives.h"

enum { BLOCK = HQC_BLOCK_WORDS, BLOCK_BITS = 32 * BLOCK };

void hqc_flip_bits(uint32_t *f, size_t blocks, const uint32_t *positions, size_t weight,
                   uint32_t *table)
{
    hqc_entry *const first = (hqc_entry *)table, *const end = first + weight;
    for (hqc_entry *e = first; e != end; e++, positions++) {
        e->block = pq_high_product(*positions, UINT32_MAX / BLOCK_BITS + 1);
        const uint32_t word = *positions / 32 - e->block * BLOCK, bit = 1u << *positions % 32;
#pragma GCC unroll 12
        for (uint32_t i = 0; i < BLOCK; i++)
            e->words[i] = bit & pq_mask_if_negative((word ^ i) - 1); /* both are small */
    }
    hqc_add_entries(f, blocks, first, end);
}
