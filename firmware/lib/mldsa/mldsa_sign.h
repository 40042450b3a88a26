/* Signing: algorithms 2 and 7 of FIPS 204. */
#include "mldsa_hashing.h"
#include "mldsa_hints.h"

/* A proper key needs more with a probability below 2^-256, but a malformed one might never end. */
enum { MAX_ROUNDS = 1000 };

/* All of it is wiped. */
typedef struct {
    pq_sponge sponge;
    indexed_seed seed;
    uint32_t commitment[COMMITMENT_BYTES / 4];
    uint32_t mu[DIGEST_BYTES / 4], w1[K][W1_BYTES / 4];
    uint32_t hints[K][N / 32];
    uint32_t z[L][Z_BYTES / 4]; /* packed; it is the mask y until c s1 is added */
    poly s[L + K];              /* the transforms of s1, then s2 */
    poly w[K];                  /* A y, until c s2 is taken from it */
    union {
        poly y[L];
        struct {
            poly c, product, spare;
        };
    };
} signer;

/* Draws a mask, and hashes the high bits of A y. */
static void commit(signer *work, poly *a, uint32_t round)
{
    for (uint32_t column = 0; column < L; column++) {
        expand_seed(&work->sponge, &work->seed, round * L + column);
        pq_sponge_squeeze(&work->sponge, (uint8_t *)work->z[column], Z_BYTES);
        FOR_SET(mldsa_unpack_y)(work->y[column], work->z[column]);
        mldsa_ntt(work->y[column]);
    }
    for (uint32_t row = 0; row < K; row += 2)
        FOR_SET(mldsa_dot_two_rows)(work->w[row], a[row * L], *work->y);
    for (uint32_t row = 0; row < K; row++) {
        mldsa_intt(work->w[row]);
        FOR_SET(mldsa_pack_w1)(work->w1[row], work->w[row]);
    }
    hash_start(&work->sponge, work->mu, DIGEST_BYTES);
    pq_sponge_absorb(&work->sponge, (const uint8_t *)work->w1, sizeof work->w1);
    hash_finish(&work->sponge, work->commitment, COMMITMENT_BYTES);
}

static const int32_t *times_challenge(signer *work, const poly transform)
{
    mldsa_pointwise(work->product, work->c, transform);
    mldsa_intt(work->product);
    return work->product;
}

/* Makes z and the hints, or returns non-zero. The check that fails most often comes first. */
static int respond(signer *work, const uint8_t *sk)
{
    expand_challenge(&work->sponge, work->c, work->commitment, 1);
    for (uint32_t row = 0; row < K; row++)
        if (FOR_SET(mldsa_make_r)(work->w[row], times_challenge(work, work->s[L + row])))
            return 1;
    for (uint32_t column = 0; column < L; column++)
        if (FOR_SET(mldsa_make_z)(work->z[column], times_challenge(work, work->s[column])))
            return 1;

    /* Few rounds but the last come this far, so t0 is not worth keeping. */
    uint32_t weight = 0;
    for (uint32_t row = 0; row < K; row++) {
        const uint8_t *t0 = sk + SK_T0 + row * T0_BYTES;
        mldsa_unpack_t0(work->product, pq_readable(t0, T0_BYTES, work->spare));
        mldsa_ntt(work->product);
        const int32_t *ct0 = times_challenge(work, work->product);
        weight += FOR_SET(mldsa_make_hint)(work->hints[row], work->w[row], ct0);
    }
    return weight > OMEGA;
}

static void prepare(signer *work, poly *a, const message *m, const uint8_t *sk, const uint8_t *rnd)
{
    static const uint32_t zeros[MLDSA_RND_BYTES / 4];

    const pq_word *rho = pq_readable(sk, SEED_BYTES, work->spare);
    for (uint32_t row = 0; row < K; row++)
        expand_row(a + row * L, rho, row, 0, L);
    for (uint32_t index = 0; index < L + K; index++) {
        const uint8_t *s = sk + SK_S + index * ETA_BYTES;
        FOR_SET(mldsa_unpack_eta)(work->s[index], pq_readable(s, ETA_BYTES, work->spare));
        mldsa_ntt(work->s[index]);
    }

    hash_message(&work->sponge, work->mu, sk + SK_TR, m);
    hash_start(&work->sponge, sk + SK_KEY, SEED_BYTES);
    pq_sponge_absorb(&work->sponge, rnd ? rnd : (const uint8_t *)zeros, MLDSA_RND_BYTES);
    pq_sponge_absorb(&work->sponge, (const uint8_t *)work->mu, DIGEST_BYTES);
    hash_finish(&work->sponge, work->seed.words, DIGEST_BYTES);
}

/* `sig` is written only when a round is accepted. */
static int sign(uint8_t *sig, const message *m, const uint8_t *sk, const uint8_t *rnd,
                uint32_t *rounds)
{
    signer work;
    poly a[K * L];
    int rejected = 1;

    prepare(&work, a, m, sk, rnd);
    for (*rounds = 0; rejected && *rounds < MAX_ROUNDS; ++*rounds) {
        commit(&work, a, *rounds);
        rejected = respond(&work, sk);
    }
    if (!rejected) {
        memcpy(sig, work.commitment, COMMITMENT_BYTES);
        memcpy(sig + SIG_Z, work.z, sizeof work.z);
        pack_hints(sig + SIG_HINT, (const uint8_t *)work.hints);
    }
    pq_sponge_end(&work.sponge);
    pq_wipe(&work, sizeof work);
    return rejected;
}

int EXPORTED(sign)(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *ctx, size_t ctxlen,
                   const uint8_t *sk, const uint8_t *rnd)
{
    uint32_t rounds;
    if (ctxlen > MLDSA_MAX_CONTEXT_BYTES)
        return 1;
    return sign(sig, &(message){2, ctx, ctxlen, m, mlen}, sk, rnd, &rounds);
}

/* For tests: `m` is the standard's M', and `rounds` gets how many it took. */
int EXPORTED(sign_internal)(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *sk,
                            const uint8_t *rnd, uint32_t *rounds)
{
    return sign(sig, &(message){0, NULL, 0, m, mlen}, sk, rnd, rounds);
}
