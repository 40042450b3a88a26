/* What follows from a parameter set, and the workspace of an operation. */
#ifndef PQCORE_SLHDSA_SET_H
#define PQCORE_SLHDSA_SET_H

#include "sha2_core.h"
#include "slhdsa_hash.h"

enum {
    WORDS = N / 4,
    TREE_HEIGHT = HEIGHT / LAYERS,
    CHAINS = WOTS_CHAINS(N),
    TALLEST = (int)TREE_HEIGHT > (int)FORS_HEIGHT ? TREE_HEIGHT : FORS_HEIGHT,
    FORS_TREE_BYTES = (1 + FORS_HEIGHT) * N,
    LAYER_BYTES = (CHAINS + TREE_HEIGHT) * N,
    SIG_BYTES = N + FORS_TREES * FORS_TREE_BYTES + LAYERS * LAYER_BYTES,
};
_Static_assert((int)FORS_TREES <= (int)CHAINS, "the roots fit where the ends of the chains go");

typedef struct {
    uint32_t words[WORDS];
} value;

typedef struct {
    value seed;
    uint32_t address[ADDRESS_WORDS];
#if WITH_SHA2 /* Its hashes begin with a block that holds only the seed. These are the states after. */
    uint32_t seeded_256[8];
    uint64_t seeded_512[N == 16 ? 1 : 8];
#endif
} prefix;

typedef struct {
    value secret_seed;
#if !WITH_SHA2
    pq_sponge sponge;
#endif
    uint32_t hold;     /* from begin_hashes */
    prefix leaf, node; /* apart, since making a leaf comes between the nodes of a tree */
    uint8_t digits[CHAINS];
    value ends[CHAINS];
    value stack[TALLEST + 1];
} workspace;

#define WORDS_OF(object) ((pq_word *)(object))

/* Compilers would call a library for a byte swap. */
PQ_INLINE uint32_t big_endian(uint32_t x)
{
    return x << 24 | (x & 0xFF00) << 8 | (x >> 8 & 0xFF00) | x >> 24;
}

PQ_INLINE void set(prefix *p, int word, uint32_t number) { p->address[word] = big_endian(number); }

static void set_type(prefix *p, uint32_t type, uint32_t key_pair)
{
    set(p, TYPE, type);
    set(p, KEY_PAIR, key_pair);
    p->address[CHAIN] = p->address[HASH] = 0;
}

static void set_tree(workspace *w, uint32_t layer, uint64_t tree)
{
    set(&w->leaf, LAYER, layer);
    w->leaf.address[LAYER + 1] = 0;
    set(&w->leaf, TREE_HIGH, (uint32_t)(tree >> 32));
    set(&w->leaf, TREE_LOW, (uint32_t)tree);
    memcpy(&w->node, &w->leaf, sizeof w->node);
}

/* Either file gives the hashes of FIPS 205's section 11, under the same names. */
#if WITH_SHA2
#include "slhdsa_with_sha2.h"
#else
#include "slhdsa_with_shake.h"
#endif

/* T of the first `count` ends, under the leaf's address with this type. No short hash is running. */
static void compress(workspace *w, value *out, uint32_t type, uint32_t key_pair, size_t count)
{
    set_type(&w->leaf, type, key_pair);
    hash_ends(w, out, count);
}

#endif
