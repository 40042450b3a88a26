/* All the chains of a WOTS+ key, one after another: see slhdsa_hash.h. */
#include "slhdsa_hash.h"

#define DEFINE_WOTS(n)                                                                             \
    void slhdsa_wots_start##n(pq_word *values, const pq_word *given, const pq_word *seed,          \
                              const uint8_t *digits)                                               \
    {                                                                                              \
        FOR_EACH_CHAIN(n, slhdsa_hash_secret##n(values + at, prefix, seed, digits[i], hold))       \
    }                                                                                              \
    void slhdsa_wots_finish##n(pq_word *ends, const pq_word *given, const pq_word *values,         \
                               const uint8_t *digits)                                              \
    {                                                                                              \
        FOR_EACH_CHAIN(n, slhdsa_hash_chain##n(ends + at, prefix, values + at, digits[i],          \
                                               LAST_STEP, hold))                                   \
    }

#define FOR_EACH_CHAIN(n, walk)                                                                    \
    uint32_t prefix[n / 4 + ADDRESS_WORDS];                                                        \
    _Pragma("GCC unroll 16") for (int i = 0; i < n / 4 + ADDRESS_WORDS; i++)                       \
        prefix[i] = given[i];                                                                      \
    const uint32_t hold = slhdsa_hash_begin();                                                     \
    for (uint32_t i = 0, at = 0; i < WOTS_CHAINS(n); i++, at += n / 4) {                           \
        prefix[n / 4 + CHAIN] = i << 24;                                                           \
        walk;                                                                                      \
    }                                                                                              \
    slhdsa_hash_end(hold);

FOR_EACH_N(DEFINE_WOTS)
