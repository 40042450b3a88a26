/* The short hashes of SLH-DSA, for n = 16, 24 and 32 bytes. Each begins with a prefix: PK.seed, then
 * an address. Buffers are 4-byte aligned, and `out` may be an input.
 *
 *     node      H of two values
 *     chain     F of one, for each hash address from `first` to `end` - 1. The prefix's own is 0
 *     secret    PRF of SK.seed, under the matching type of address, and then that chain from 0
 */
#ifndef PQCORE_SLHDSA_HASH_H
#define PQCORE_SLHDSA_HASH_H

#include "sponge.h"

#define ADDRESS_BYTES 32
#define TYPE_LAST_BYTE 19
#define CHAIN_LAST_BYTE 27
#define WOTS_CHAINS(n) (2 * (n) + 3)
#define LAST_STEP 15 /* of a chain: a digit has four bits */
#define TO_PRF 5 /* xored into a type, it gives the type of the matching PRF */

#ifndef __ASSEMBLER__

/* The words of an address. Each is big-endian. */
enum { LAYER, TREE_HIGH = 2, TREE_LOW, TYPE, KEY_PAIR, CHAIN, HASH, ADDRESS_WORDS };
enum { NODE_HEIGHT = CHAIN, NODE_INDEX = HASH };

enum { WOTS_HASH, WOTS_PK, TREE, FORS_TREE, FORS_ROOTS, WOTS_PRF, FORS_PRF };
_Static_assert(TO_PRF == (WOTS_HASH ^ WOTS_PRF) && TO_PRF == (FORS_TREE ^ FORS_PRF), "it serves both");
_Static_assert(ADDRESS_BYTES == 4 * ADDRESS_WORDS && TYPE_LAST_BYTE == 4 * TYPE + 3, "the same address");
_Static_assert(CHAIN_LAST_BYTE == 4 * CHAIN + 3, "the same address");

#define FOR_EACH_N(macro) macro(16) macro(24) macro(32)

/* The hashes run between these two. With a wide unit, that holds interrupts off, and each hash lets
 * in one that is waiting: to hold and release for every hash would cost up to 4% of the time. */
uint32_t slhdsa_hash_begin(void);
void slhdsa_hash_end(uint32_t hold);

#define DECLARE_HASHES(n)                                                                          \
    void slhdsa_hash_node##n(pq_word *out, const pq_word *prefix, const pq_word *two,              \
                             uint32_t hold);                                                       \
    void slhdsa_hash_chain##n(pq_word *out, const pq_word *prefix, const pq_word *in,              \
                              uint32_t first, uint32_t end, uint32_t hold);                        \
    void slhdsa_hash_secret##n(pq_word *out, const pq_word *prefix, const pq_word *seed,           \
                               uint32_t end, uint32_t hold);
FOR_EACH_N(DECLARE_HASHES)

/* All the chains of a WOTS+ key, outside `begin` and `end`. The prefix's chain and hash are both 0.
 *
 *     start     takes each chain from its secret to its digit
 *     finish    takes each from its digit to its end. `ends` may be `values`
 */
#define DECLARE_WOTS(n)                                                                            \
    void slhdsa_wots_start##n(pq_word *values, const pq_word *prefix, const pq_word *seed,         \
                              const uint8_t *digits);                                              \
    void slhdsa_wots_finish##n(pq_word *ends, const pq_word *prefix, const pq_word *values,        \
                               const uint8_t *digits);
FOR_EACH_N(DECLARE_WOTS)

#endif
#endif
