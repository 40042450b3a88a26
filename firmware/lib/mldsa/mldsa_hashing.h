/* ML-DSA's uses of SHAKE. They run the caller's sponge, one after another. */
#ifndef PQCORE_MLDSA_HASHING_H
#define PQCORE_MLDSA_HASHING_H

#include "message.h"
#include "mldsa_set.h"
#include "sponge.h"

/* A secret seed, with room for the two-byte index that follows it. */
typedef struct {
    uint32_t words[DIGEST_BYTES / 4];
    uint32_t index;
} indexed_seed;

static void hash_start(pq_sponge *sponge, const void *in, size_t length)
{
    pq_sponge_start(sponge, SHAKE256_RATE);
    pq_sponge_absorb(sponge, in, length);
}

static void hash_finish(pq_sponge *sponge, void *out, size_t length)
{
    pq_sponge_finish(sponge, SHAKE_DOMAIN);
    pq_sponge_squeeze(sponge, out, length);
    pq_sponge_end(sponge);
}

static void hash_message(pq_sponge *sponge, void *mu, const void *tr, const message *m)
{
    hash_start(sponge, tr, DIGEST_BYTES);
    ABSORB_MESSAGE(pq_sponge_absorb, sponge, m);
    hash_finish(sponge, mu, DIGEST_BYTES);
}

static void hash_seed(pq_sponge *sponge, indexed_seed *seed, uint32_t index)
{
    seed->index = index;
    hash_start(sponge, seed, DIGEST_BYTES + 2);
}

/* The transform of the challenge, times `scale`. */
static void expand_challenge(pq_sponge *sponge, poly c, const void *commitment, int32_t scale)
{
    hash_start(sponge, commitment, COMMITMENT_BYTES);
    pq_sponge_finish(sponge, SHAKE_DOMAIN);
    mldsa_sample_in_ball(c, sponge, TAU, scale);
    pq_sponge_end(sponge);
    mldsa_ntt(c);
}

#endif
