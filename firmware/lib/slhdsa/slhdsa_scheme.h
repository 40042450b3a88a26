/* SLH-DSA (FIPS 205, sections 7, 9 and 10). The includer gives the parameter set. */
#include <pqcore/slhdsa.h>

#include "core_check.h"
#include "leave.h"
#include "message.h"
#include "slhdsa_fors.h"
#include "slhdsa_xmss.h"

_Static_assert(SIG_BYTES == PQ_JOIN(SLHDSA_SHAKE_, SET_IN_CAPITALS, _SIG_BYTES), "its size");
_Static_assert(MAX_CONTEXT_BYTES == SLHDSA_MAX_CONTEXT_BYTES, "as the header says");

/* A secret key is SK.seed and SK.prf, then the public key: PK.seed and PK.root. */
enum { SK_PRF = N, SK_PK = 2 * N, PK_ROOT = N, SK_BYTES = 4 * N, PK_BYTES = 2 * N };

enum {
    TREE_BITS = HEIGHT - TREE_HEIGHT,
    FORS_BYTES = (FORS_TREES * FORS_HEIGHT + 7) / 8,
    TREE_BYTES = (TREE_BITS + 7) / 8,
    LEAF_BYTES = (TREE_HEIGHT + 7) / 8,
};

/* What H_msg picks: the FORS leaves, and the key pair that they belong to. */
typedef struct {
    uint8_t digest[FORS_BYTES + TREE_BYTES + LEAF_BYTES];
    uint64_t tree;
    uint32_t leaf;
} choice;

static uint64_t number_at(const uint8_t *bytes, int count)
{
    uint64_t number = 0;
    while (count--)
        number = number << 8 | *bytes++;
    return number;
}

static void choose(workspace *w, choice *c, const uint8_t *r, const uint8_t *pk, const message *m)
{
    make_digest(w, c->digest, sizeof c->digest, r, pk, m);
    PQ_PUBLIC(c->digest, sizeof c->digest); /* the signature shows which leaves it picks */
    const uint8_t *const tree = c->digest + FORS_BYTES;
    c->tree = number_at(tree, TREE_BYTES) & UINT64_MAX >> (64 - TREE_BITS);
    c->leaf = (uint32_t)number_at(tree + TREE_BYTES, LEAF_BYTES) % (1 << TREE_HEIGHT);
    set_seed(w, pk);
    set_tree(w, 0, c->tree);
}

static void go_up(workspace *w, choice *c, uint32_t layer)
{
    c->leaf = (uint32_t)c->tree % (1 << TREE_HEIGHT);
    set_tree(w, layer, c->tree >>= TREE_HEIGHT);
}

/* Algorithm 18. The seed is read first, so a key may overlap it. */
PQ_APART int make_keys(workspace *w, uint8_t *pk, uint8_t *sk, const uint8_t seed[3 * N])
{
    if (pq_overlap(pk, PK_BYTES, sk, SK_BYTES))
        return pq_fail(pk, PK_BYTES, sk, SK_BYTES);
    value key[SK_BYTES / N];
    memcpy(key, seed, 3 * N);
    memcpy(&w->secret_seed, key, N);
    set_seed(w, key + SK_PK / N);
    set_tree(w, LAYERS - 1, 0);
    begin_hashes(w);
    xmss_sign(w, key + (SK_PK + PK_ROOT) / N, 0, NULL);
    end_hashes(w);
    memcpy(sk, key, SK_BYTES);
    memcpy(pk, key + SK_PK / N, PK_BYTES);
    PQ_PUBLIC(pk, PK_BYTES); /* the public key */
    return 0;
}

/* Algorithms 19 and 12. Every input is read before `sig` is written, so it may overlap them. */
PQ_APART int make_signature(workspace *w, uint8_t *sig, const message *m, const uint8_t *sk,
                            const uint8_t *rnd)
{
    choice c;
    value node;
    uint8_t *const r = (uint8_t *)&node;
    make_randomiser(w, r, sk + SK_PRF, rnd ? rnd : sk + SK_PK, m);
    choose(w, &c, r, sk + SK_PK, m);
    memcpy(&w->secret_seed, sk, N);
    memcpy(sig, r, N);

    begin_hashes(w);
    fors_sign(w, &node, c.digest, c.leaf, sig + N);
    sig += N + FORS_TREES * FORS_TREE_BYTES;
    for (uint32_t layer = 0; layer < LAYERS; sig += LAYER_BYTES) {
        xmss_sign(w, &node, c.leaf, sig);
        go_up(w, &c, ++layer);
    }
    end_hashes(w);
    PQ_PUBLIC(sig - SIG_BYTES, SIG_BYTES); /* the signature */
    return 0;
}

/* Algorithms 20 and 13. */
PQ_APART int is_invalid(workspace *w, const uint8_t *sig, size_t siglen, const message *m,
                        const uint8_t *pk)
{
    choice c;
    value node;
    if (siglen != SIG_BYTES)
        return 1;
    choose(w, &c, sig, pk, m);

    begin_hashes(w);
    fors_recover(w, &node, c.digest, c.leaf, sig + N);
    sig += N + FORS_TREES * FORS_TREE_BYTES;
    for (uint32_t layer = 0; layer < LAYERS; sig += LAYER_BYTES) {
        xmss_recover(w, &node, c.leaf, sig);
        go_up(w, &c, ++layer);
    }
    end_hashes(w);

    const pq_word *const root = pq_readable(pk + PK_ROOT, N, w->stack);
    uint32_t difference = 0;
    for (int i = 0; i < WORDS; i++)
        difference |= root[i] ^ node.words[i];
    return difference != 0;
}

static int sign(uint8_t *sig, const message *m, const uint8_t *sk, const uint8_t *rnd)
{
    workspace w;
    check_core();
    return pq_leave(make_signature(&w, sig, m, sk, rnd), &w, sizeof w, STACK_BYTES);
}

/* It wipes too, since a message or a signature may be confidential (section 3.1). */
static int verify(const uint8_t *sig, size_t siglen, const message *m, const uint8_t *pk)
{
    workspace w;
    check_core();
    return pq_leave(is_invalid(&w, sig, siglen, m, pk), &w, sizeof w, STACK_BYTES);
}

int EXPORTED(keygen)(uint8_t *pk, uint8_t *sk, const uint8_t seed[3 * N])
{
    workspace w;
    check_core();
    return pq_leave(make_keys(&w, pk, sk, seed), &w, sizeof w, STACK_BYTES);
}

int EXPORTED(sign)(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *ctx, size_t ctxlen,
                   const uint8_t *sk, const uint8_t *rnd)
{
    if (ctxlen > MAX_CONTEXT_BYTES)
        return 1;
    return sign(sig, &(message){PURE, ctx, ctxlen, m, mlen}, sk, rnd);
}

int EXPORTED(verify)(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                     const uint8_t *ctx, size_t ctxlen, const uint8_t *pk)
{
    if (ctxlen > MAX_CONTEXT_BYTES)
        return 1;
    return verify(sig, siglen, &(message){PURE, ctx, ctxlen, m, mlen}, pk);
}

int EXPORTED(sign_hash)(uint8_t *sig, const uint8_t *digest, pq_hash hash, const uint8_t *ctx,
                        size_t ctxlen, const uint8_t *sk, const uint8_t *rnd)
{
    message m;
    const int status = prehashed(&m, digest, hash, ctx, ctxlen);
    return status ? status : sign(sig, &m, sk, rnd);
}

int EXPORTED(verify_hash)(const uint8_t *sig, size_t siglen, const uint8_t *digest, pq_hash hash,
                          const uint8_t *ctx, size_t ctxlen, const uint8_t *pk)
{
    message m;
    const int status = prehashed(&m, digest, hash, ctx, ctxlen);
    return status ? status : verify(sig, siglen, &m, pk);
}

/* For tests: `m` is the standard's M'. */

int EXPORTED(sign_internal)(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *sk,
                            const uint8_t *rnd)
{
    return sign(sig, &(message){WHOLE, NULL, 0, m, mlen}, sk, rnd);
}

int EXPORTED(verify_internal)(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                              const uint8_t *pk)
{
    return verify(sig, siglen, &(message){WHOLE, NULL, 0, m, mlen}, pk);
}
