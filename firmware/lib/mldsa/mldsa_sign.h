/* Signing: algorithms 2 and 7 of FIPS 204. */
#include "mldsa_hashing.h"
#include "mldsa_hints.h"
#include "mldsa_matrix.h"

/* A proper key needs more with a probability below 2^-256, but a damaged t0 might never pass. */
enum { MAX_ROUNDS = 1000 };

/* Every round needs all of A, and expanding it is most of the small form's time. So that form keeps
 * as many entries as ML-DSA-65 has room for in 20 KiB of stack, and expands only the rest again. */
enum { KEPT_ENTRIES = 9 };

/* What is kept of A between rounds, row by row. It is public, so it is not wiped. */
typedef union {
    poly whole[SMALL ? 1 : K * L];
    packed_entry first[KEPT_ENTRIES]; /* in the small form */
} kept_matrix;

/* All of it is wiped. */
typedef struct {
    pq_sponge sponge;
    indexed_seed seed;
    uint32_t rho[SEED_BYTES / 4], mu[DIGEST_BYTES / 4];
    uint32_t commitment[COMMITMENT_BYTES / 4];
    uint32_t hints[K][N / 32];
    uint32_t z[L][Z_BYTES / 4]; /* packed; it is the mask y until c s1 is added */
    poly w[K];                  /* A y, until c s2 is taken from it */
    union {                     /* a round needs these one after another */
        poly y[SMALL ? 2 : L];  /* in the small form: one polynomial of y, and an entry of A */
        uint32_t w1[K][W1_BYTES / 4];
        struct {
            poly c, product;
            uint32_t spare[T0_BYTES / 4]; /* or for two polynomials of s1 or s2 */
        };
    };
#if !PQ_MLDSA_SMALL
    poly s1[(L + 1) / 2], s2[K / 2]; /* transforms, of two polynomials each */
#endif
} signer;

/* Draws one polynomial of the mask. It is left packed in z, and transformed in `y`. */
PQ_INLINE void expand_mask(signer *work, poly y, uint32_t round, uint32_t column)
{
    hash_seed(&work->sponge, &work->seed, round * L + column);
    hash_finish(&work->sponge, work->z[column], Z_BYTES);
    FOR_SET(mldsa_unpack_y)(y, work->z[column]);
    mldsa_ntt(y);
}

/* Adds a column of A, times y[0], to w, which column 0 begins. The first round fills `a`. */
static void add_column(signer *work, kept_matrix *a, uint32_t round, uint32_t column)
{
    int32_t *const entry = work->y[1];
    for (uint32_t row = 0; row < K; row++) {
        const uint32_t index = row * L + column;
        if (index < KEPT_ENTRIES && round > 0)
            unpack_entry(entry, a->first[index]);
        else
            expand_entry(entry, work->rho, row, column);
        if (index < KEPT_ENTRIES && round == 0)
            pack_entry(a->first[index], entry);
        if (column == 0)
            mldsa_pointwise(work->w[row], entry, work->y[0]);
        else
            mldsa_pointwise_add(work->w[row], entry, work->y[0]);
    }
}

/* w = A y, for a new mask y. Going by columns needs only one polynomial of y at a time. */
PQ_INLINE void multiply_mask(signer *work, kept_matrix *a, uint32_t round)
{
    if (SMALL) {
        for (uint32_t column = 0; column < L; column++) {
            expand_mask(work, work->y[0], round, column);
            add_column(work, a, round, column);
        }
    } else {
        for (uint32_t column = 0; column < L; column++)
            expand_mask(work, work->y[column], round, column);
        for (uint32_t row = 0; row < K; row += K / 2)
            FOR_SET(mldsa_dot_half)(work->w[row], a->whole[row * L], *work->y);
    }
}

/* Draws a mask, and hashes the high bits of A y. */
static void commit(signer *work, kept_matrix *a, uint32_t round)
{
    multiply_mask(work, a, round);
    for (uint32_t row = 0; row < K; row++) {
        mldsa_intt(work->w[row]);
        FOR_SET(mldsa_pack_w1)(work->w1[row], work->w[row]);
    }
    hash_start(&work->sponge, work->mu, DIGEST_BYTES);
    pq_sponge_absorb(&work->sponge, (const uint8_t *)work->w1, sizeof work->w1);
    hash_finish(&work->sponge, work->commitment, COMMITMENT_BYTES);
    /* It goes into the signature, or else it is the hash of a mask that is thrown away. */
    PQ_PUBLIC(work->commitment, COMMITMENT_BYTES);
}

/* `count` polynomials from `index` on, of s1 and then s2, as the key has them. */
PQ_INLINE const pq_word *packed_secret(signer *work, const uint8_t *sk, uint32_t index, size_t count)
{
    return pq_readable(sk + SK_S + index * ETA_BYTES, count * ETA_BYTES, work->spare);
}

static const int32_t *times_challenge(signer *work, const poly transform)
{
    mldsa_intt_of_product(work->product, work->c, transform);
    return work->product;
}

/* The transform of polynomials `index` and `index` + 1 of s1 and then s2. The coefficients of c s1
 * and c s2 are so small that one polynomial has room for both. An odd one out goes with whichever
 * follows it in the key, which is then not used. */
PQ_INLINE void transform_two(signer *work, poly out, const uint8_t *sk, uint32_t index)
{
    const pq_word *const packed = packed_secret(work, sk, index, 2);
    FOR_SET(mldsa_unpack_two_eta)(out, packed, packed + ETA_BYTES / 4);
    mldsa_ntt(out);
}

/* Leaves c times those two in `product`. The small form makes their transform anew each time. */
PQ_INLINE void times_two_secrets(signer *work, const uint8_t *sk, uint32_t index)
{
#if PQ_MLDSA_SMALL
    transform_two(work, work->product, sk, index);
    times_challenge(work, work->product);
#else
    (void)sk;
    times_challenge(work, index < L ? work->s1[index / 2] : work->s2[(index - L) / 2]);
#endif
}

/* Makes r and z, or returns non-zero. The check that fails most often comes first. Which polynomial
 * fails is public, since the chance of that hardly depends on the key. Its values stay secret. */
PQ_INLINE int is_too_large(signer *work, const uint8_t *sk)
{
    for (uint32_t row = 0; row < K; row++) {
        if (row % 2 == 0)
            times_two_secrets(work, sk, L + row);
        const uint32_t shift = MLDSA_SHIFT_OF(row % 2);
        if (pq_public_if(FOR_SET(mldsa_make_r_of_two)(work->w[row], work->product, shift)))
            return 1;
    }
    for (uint32_t column = 0; column < L; column++) {
        if (column % 2 == 0)
            times_two_secrets(work, sk, column);
        const uint32_t shift = MLDSA_SHIFT_OF(column % 2);
        if (pq_public_if(FOR_SET(mldsa_make_z_of_two)(work->z[column], work->product, shift)))
            return 1;
    }
    return 0;
}

/* Makes z and the hints, or returns non-zero. */
static int respond(signer *work, const uint8_t *sk)
{
    expand_challenge(&work->sponge, work->c, work->commitment, 1);
    if (is_too_large(work, sk))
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
    return pq_public_if(weight > OMEGA); /* it decides whether there is another round */
}

/* Non-zero if a field of a packed s1 or s2 is above 2 eta: if it has its top bit and another. */
static uint32_t exceeds_eta(const pq_word *packed)
{
    const uint32_t tops = ETA == 2 ? 044444444 : 0x88888888;
    const uint32_t others = ETA == 2 ? 033333333 : 0x77777777;
    uint32_t both = 0;
    for (const pq_word *const end = packed + ETA_BYTES / 4; packed != end; packed += ETA == 2 ? 3 : 4) {
        const uint32_t a = packed[0], b = packed[1], c = packed[2];
        /* Four runs of eight whole fields. */
        const uint32_t runs[4] = {a, ETA == 2 ? a >> 24 | b << 8 : b, ETA == 2 ? b >> 16 | c << 16 : c,
                                  ETA == 2 ? c >> 8 : packed[3]};
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            both |= runs[i] & ((runs[i] & others) + others); /* another bit carries into the top */
    }
    return both & tops;
}

/* Returns non-zero if a coefficient of s1 or s2 is out of range. The fast form transforms both. */
static int read_secret(signer *work, const uint8_t *sk)
{
    uint32_t damaged = 0;
    for (uint32_t index = 0; index < L + K; index++)
        damaged |= exceeds_eta(packed_secret(work, sk, index, 1));
#if !PQ_MLDSA_SMALL
    for (uint32_t column = 0; column < L; column += 2)
        transform_two(work, work->s1[column / 2], sk, column);
    for (uint32_t row = 0; row < K; row += 2)
        transform_two(work, work->s2[row / 2], sk, L + row);
#endif
    return pq_public_if(damaged); /* it is the same for every proper key */
}

static void prepare(signer *work, kept_matrix *a, const message *m, const uint8_t *sk,
                    const uint8_t *rnd)
{
    static const uint32_t zeros[MLDSA_RND_BYTES / 4];

    memcpy(work->rho, sk, SEED_BYTES);
    PQ_PUBLIC(work->rho, SEED_BYTES); /* the seed of A is part of the public key */
    for (uint32_t row = 0; !SMALL && row < K; row++)
        expand_row(a->whole + row * L, work->rho, row, 0, L);

    if (m->form == MU)
        memcpy(work->mu, m->bytes, DIGEST_BYTES);
    else
        hash_message(&work->sponge, work->mu, sk + SK_TR, m);
    hash_start(&work->sponge, sk + SK_KEY, SEED_BYTES);
    pq_sponge_absorb(&work->sponge, rnd ? rnd : (const uint8_t *)zeros, MLDSA_RND_BYTES);
    pq_sponge_absorb(&work->sponge, (const uint8_t *)work->mu, DIGEST_BYTES);
    hash_finish(&work->sponge, work->seed.words, DIGEST_BYTES);
}

/* `sig` is written last, and only when a round is accepted. So it may overlap any input. */
PQ_APART int try_rounds(signer *work, kept_matrix *a, uint8_t *sig, const message *m,
                        const uint8_t *sk, const uint8_t *rnd, uint32_t *rounds)
{
    *rounds = 0;
    if (read_secret(work, sk))
        return 1;
    prepare(work, a, m, sk, rnd);
    do {
        if (*rounds == MAX_ROUNDS)
            return 1;
        commit(work, a, (*rounds)++);
    } while (respond(work, sk));

    PQ_PUBLIC(work->z, sizeof work->z); /* these two are now the signature */
    PQ_PUBLIC(work->hints, sizeof work->hints);
    memcpy(sig, work->commitment, COMMITMENT_BYTES);
    memcpy(sig + SIG_Z, work->z, sizeof work->z);
    pack_hints(sig + SIG_HINT, *work->hints);
    return 0;
}

static int sign(uint8_t *sig, const message *m, const uint8_t *sk, const uint8_t *rnd,
                uint32_t *rounds)
{
    signer work;
    kept_matrix a;
    check_core();
    const int status = try_rounds(&work, &a, sig, m, sk, rnd, rounds);
    return pq_leave(status, &work, sizeof work, STACK_BYTES);
}

int EXPORTED(sign)(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *ctx, size_t ctxlen,
                   const uint8_t *sk, const uint8_t *rnd)
{
    uint32_t rounds;
    if (ctxlen > MAX_CONTEXT_BYTES)
        return 1;
    return sign(sig, &(message){PURE, ctx, ctxlen, m, mlen}, sk, rnd, &rounds);
}

int EXPORTED(sign_mu)(uint8_t *sig, const uint8_t mu[64], const uint8_t *sk, const uint8_t *rnd)
{
    uint32_t rounds;
    return sign(sig, &(message){MU, NULL, 0, mu, DIGEST_BYTES}, sk, rnd, &rounds);
}

int EXPORTED(sign_hash)(uint8_t *sig, const uint8_t *digest, pq_hash hash, const uint8_t *ctx,
                        size_t ctxlen, const uint8_t *sk, const uint8_t *rnd)
{
    message m;
    uint32_t rounds;
    const int status = prehashed(&m, digest, hash, ctx, ctxlen);
    return status ? status : sign(sig, &m, sk, rnd, &rounds);
}

/* For tests: `m` is the standard's M', and `rounds` gets how many it took. */
int EXPORTED(sign_internal)(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *sk,
                            const uint8_t *rnd, uint32_t *rounds)
{
    return sign(sig, &(message){WHOLE, NULL, 0, m, mlen}, sk, rnd, rounds);
}
