/* What HQC is built from. In none does a branch or an address in memory depend on the data. */
#ifndef PQCORE_HQC_PRIMITIVES_H
#define PQCORE_HQC_PRIMITIVES_H

#include "masks.h"

/* A polynomial over GF(2) is a whole number of blocks, with its constant term in the lowest bit. */
enum { HQC_BLOCK_WORDS = 12 };

/* The two blocks of a b. It is generated. */
void hqc_block_product(uint32_t *out, const uint32_t *a, const uint32_t *b);

/* All of a b, for two blocks or more. Each of up to eight halvings may round up by a block. */
#define HQC_SCRATCH_WORDS(blocks) (2 * ((blocks) + 8) * HQC_BLOCK_WORDS)
void hqc_multiply(uint32_t *out, const uint32_t *a, const uint32_t *b, size_t blocks,
                  uint32_t *scratch);

typedef struct {
    uint32_t block, words[HQC_BLOCK_WORDS];
} hqc_entry;

/* Xors each of one or more entries into its own block of f. */
void hqc_add_entries(uint32_t *f, size_t blocks, const hqc_entry *first, const hqc_entry *end);

/* Flips `weight` bits of a polynomial. */
#define HQC_TABLE_WORDS(weight) ((weight) * (HQC_BLOCK_WORDS + 1))
void hqc_flip_bits(uint32_t *f, size_t blocks, const uint32_t *positions, size_t weight,
                   uint32_t *table);

/* out = dense x (the sum of X^p over `positions`) + (that over `flips`, unless it is null), mod
 * X^n - 1, for the n of any parameter set. Both lists have `weight` positions. `out` may be `dense`,
 * whose bits from n on are zero; those of `out` may be anything, up to the next multiple of 64.
 *
 * It returns 1, or else 0 having written nothing, as it must if its unit has another caller. */
int hqc_try_sparse_product(uint32_t *out, const uint32_t *dense, const uint32_t *positions,
                           const uint32_t *flips, size_t weight, uint32_t n);

/* Elements of GF(256), which are computed four at a time. */
typedef union {
    uint8_t bytes[60];
    uint32_t words[15];
} hqc_symbols;

/* A codeword is 2 `correctable` bytes of parity, then `length` of message, a multiple of 4. */
void hqc_reed_solomon_encode(uint8_t *codeword, const uint8_t *message, size_t length,
                             size_t correctable, const hqc_symbols *generator);
void hqc_reed_solomon_decode(uint8_t *message, const uint8_t *received, size_t length,
                             size_t correctable);

/* A byte is 4 words, `copies` times over. Encoding xors those in. `count` is even. */
void hqc_reed_muller_add(uint32_t *words, const uint8_t *bytes, size_t count, size_t copies);
void hqc_reed_muller_decode(uint8_t *bytes, const uint32_t *words, size_t count, size_t copies);

#endif
