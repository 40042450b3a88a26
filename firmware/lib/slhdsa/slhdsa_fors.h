/* FORS: section 8 of FIPS 205. Both functions give its public key. */
#include "slhdsa_merkle.h"

/* The leaf of this tree that the digest picks, numbered across all the trees. */
static uint32_t picked_leaf(const uint8_t *digest, uint32_t tree)
{
    const uint32_t start = tree * FORS_HEIGHT;
    const uint8_t *const at = digest + start / 8;
    const uint32_t bits = (uint32_t)at[0] << 24 | at[1] << 16 | at[2] << 8;
    return tree << FORS_HEIGHT | bits << start % 8 >> (32 - FORS_HEIGHT);
}

static void start_fors(workspace *w, uint32_t key_pair)
{
    set_type(&w->leaf, FORS_TREE, key_pair);
    set_type(&w->node, FORS_TREE, key_pair);
}

static void compress_roots(workspace *w, value *key, uint32_t key_pair)
{
    end_hashes(w);
    compress(w, key, FORS_ROOTS, key_pair, FORS_TREES);
    begin_hashes(w);
}

static void fors_leaf(workspace *w, value *out, uint32_t index, uint8_t *sig)
{
    set(&w->leaf, NODE_INDEX, index);
    if (sig) {
        FOR_N(secret)(WORDS_OF(out), WORDS_OF(&w->leaf), WORDS_OF(&w->secret_seed), 0, w->hold);
        memcpy(sig, out, N);
    }
    FOR_N(secret)(WORDS_OF(out), WORDS_OF(&w->leaf), WORDS_OF(&w->secret_seed), 1, w->hold);
}

static void fors_sign(workspace *w, value *key, const uint8_t *digest, uint32_t key_pair,
                      uint8_t *sig)
{
    start_fors(w, key_pair);
    for (uint32_t tree = 0; tree < FORS_TREES; tree++, sig += FORS_TREE_BYTES) {
        const uint32_t own = picked_leaf(digest, tree);
        grow_tree(w, fors_leaf, FORS_HEIGHT, tree << FORS_HEIGHT, own, sig, sig + N);
        memcpy(w->ends + tree, w->stack, N);
    }
    compress_roots(w, key, key_pair);
}

static void fors_recover(workspace *w, value *key, const uint8_t *digest, uint32_t key_pair,
                         const uint8_t *sig)
{
    start_fors(w, key_pair);
    for (uint32_t tree = 0; tree < FORS_TREES; tree++, sig += FORS_TREE_BYTES) {
        const uint32_t own = picked_leaf(digest, tree);
        value *const node = w->ends + tree;
        set(&w->leaf, NODE_INDEX, own);
        FOR_N(chain)(WORDS_OF(node), WORDS_OF(&w->leaf), pq_readable(sig, N, node), 0, 1, w->hold);
        climb(w, node, FORS_HEIGHT, own, sig + N);
    }
    compress_roots(w, key, key_pair);
}
