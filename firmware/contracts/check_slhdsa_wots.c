/* Every chain of a key from its secret to its digit, in `values`, and on to its end, in `ends`. */
#include "slhdsa_hash.h"

void check_slhdsa_wots(pq_word *values, pq_word *ends, const pq_word *given, const pq_word *seed,
                       const uint8_t *digits, uint32_t n, uint32_t in_place)
{
    uint32_t prefix[16];
    memcpy(prefix, given, sizeof prefix);
    prefix[n / 4 + CHAIN] = prefix[n / 4 + HASH] = 0;

#define WALK(size)                                                                                 \
    if (n == size) {                                                                               \
        slhdsa_wots_start##size(values, prefix, seed, digits);                                     \
        if (in_place)                                                                              \
            memcpy(ends, values, WOTS_CHAINS(size) * size);                                        \
        slhdsa_wots_finish##size(ends, prefix, in_place ? ends : values, digits);                  \
    }
    FOR_EACH_N(WALK)
}
