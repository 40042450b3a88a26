/* WOTS+ and XMSS: sections 5 and 6 of FIPS 205. */
#include "slhdsa_merkle.h"

static void take_digits(workspace *w, const value *signed_value)
{
    const uint8_t *bytes = (const uint8_t *)signed_value;
    PQ_PUBLIC(signed_value, N); /* a root, which any verifier computes from the signature */
    uint32_t checksum = 2 * N * LAST_STEP;
    for (int i = 0; i < N; i++) {
        checksum -= w->digits[2 * i] = bytes[i] >> 4;
        checksum -= w->digits[2 * i + 1] = bytes[i] & 15;
    }
    for (int i = CHAINS - 1; i >= 2 * N; i--, checksum >>= 4)
        w->digits[i] = checksum & 15;
}

/* The signature's values lie on the way to the public key, so each chain is walked only once. */
static void wots_leaf(workspace *w, value *out, uint32_t key_pair, uint8_t *sig)
{
    static const uint8_t last_steps[] = {[0 ... CHAINS - 1] = LAST_STEP};
    const pq_word *const prefix = WORDS_OF(&w->leaf), *const seed = WORDS_OF(&w->secret_seed);
    end_hashes(w);
    set_type(&w->leaf, WOTS_HASH, key_pair);
    WOTS(start)(WORDS_OF(w->ends), prefix, seed, sig ? w->digits : last_steps);
    if (sig) {
        memcpy(sig, w->ends, sizeof w->ends);
        WOTS(finish)(WORDS_OF(w->ends), prefix, WORDS_OF(w->ends), w->digits);
    }
    compress(w, out, WOTS_PK, key_pair, CHAINS);
    begin_hashes(w);
}

/* Signs `node`, and replaces it with the tree's root. With no `sig`, it only finds that root. */
static void xmss_sign(workspace *w, value *node, uint32_t leaf, uint8_t *sig)
{
    if (sig) {
        end_hashes(w); /* since nothing in take_digits polls for interrupts */
        take_digits(w, node);
        begin_hashes(w);
    }
    set_type(&w->node, TREE, 0);
    grow_tree(w, wots_leaf, TREE_HEIGHT, 0, leaf, sig, sig ? sig + CHAINS * N : NULL);
    memcpy(node, w->stack, N);
}

/* Replaces `node` with the root that its signature leads to. */
static void xmss_recover(workspace *w, value *node, uint32_t leaf, const uint8_t *sig)
{
    end_hashes(w);
    take_digits(w, node);
    set_type(&w->leaf, WOTS_HASH, leaf);
    const pq_word *const values = pq_readable(sig, sizeof w->ends, w->ends);
    WOTS(finish)(WORDS_OF(w->ends), WORDS_OF(&w->leaf), values, w->digits);
    compress(w, node, WOTS_PK, leaf, CHAINS);
    begin_hashes(w);
    set_type(&w->node, TREE, 0);
    climb(w, node, TREE_HEIGHT, leaf, sig + sizeof w->ends);
}
