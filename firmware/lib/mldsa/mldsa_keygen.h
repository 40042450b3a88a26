/* Key generation: algorithm 6 of FIPS 204. */
#include "mldsa_hashing.h"
#include "mldsa_matrix.h"

/* All of it is wiped. */
typedef struct {
    pq_sponge sponge;
    indexed_seed seed;
    uint32_t spare_t1[T1_BYTES / 4], spare[T0_BYTES / 4];
    uint8_t nibbles[N + NIBBLES_OVERRUN];
    poly s1[L], s2, w[SMALL ? 1 : 2];
} key_secrets;

/* Polynomial `index` of ExpandS, into both `s` and the secret key. */
static void expand_secret(key_secrets *work, poly s, uint8_t *sk, uint32_t index)
{
    hash_seed(&work->sponge, &work->seed, index);
    pq_sponge_finish(&work->sponge, SHAKE_DOMAIN);
    for (uint8_t *at = work->nibbles, *const end = at + N; at < end;) {
        const uint32_t *const block = pq_sponge_block(&work->sponge);
        at = mldsa_sample_nibbles(at, end, block, ETA == 2 ? 15 : 9, &work->sponge);
    }
    pq_sponge_end(&work->sponge);

    uint8_t *out = sk + SK_S + index * ETA_BYTES;
    pq_word *packed = pq_writable(out, work->spare);
    FOR_SET(mldsa_pack_eta)(packed, work->nibbles);
    FOR_SET(mldsa_unpack_eta)(s, packed);
    pq_deliver(out, packed, ETA_BYTES);
}

/* From a row of the transformed A s1 to that row's part of both keys. */
static void finish_row(key_secrets *work, uint8_t *pk, uint8_t *sk, poly w, uint32_t row)
{
    mldsa_intt(w);
    expand_secret(work, work->s2, sk, L + row);

    uint8_t *t1 = pk + PK_T1 + row * T1_BYTES, *t0 = sk + SK_T0 + row * T0_BYTES;
    pq_word *t1_words = pq_writable(t1, work->spare_t1), *t0_words = pq_writable(t0, work->spare);
    mldsa_pack_t(t1_words, t0_words, w, work->s2);
    pq_deliver(t1, t1_words, T1_BYTES);
    pq_deliver(t0, t0_words, T0_BYTES);
}

/* Makes t = A s1 + s2. `a` has room for one entry in the small form, or else for two rows. */
PQ_INLINE void make_t(key_secrets *work, poly *a, uint8_t *pk, uint8_t *sk, const pq_word *rho)
{
    poly *const w = work->w;
    if (SMALL) {
        for (uint32_t row = 0; row < K; row++) {
            pq_wipe(*w, sizeof *w);
            add_row(*w, *a, rho, row, work->s1);
            finish_row(work, pk, sk, *w, row);
        }
    } else {
        for (uint32_t row = 0; row < K; row += 2) {
            expand_row(a, rho, row, 0, L);
            expand_row(a + L, rho, row + 1, 0, L);
            FOR_SET(mldsa_dot_two_rows)(*w, *a, *work->s1);
            finish_row(work, pk, sk, w[0], row);
            finish_row(work, pk, sk, w[1], row + 1);
        }
    }
}

/* The seed is read first, so a key may overlap it. */
PQ_APART int keygen(key_secrets *work, poly *a, uint8_t *pk, uint8_t *sk, const uint8_t seed[32])
{
    static const uint8_t shape[2] = {K, L};
    uint32_t rho[SEED_BYTES / 4];

    if (pq_overlap(pk, PK_BYTES, sk, SK_BYTES))
        return pq_fail(pk, PK_BYTES, sk, SK_BYTES);
    hash_start(&work->sponge, seed, SEED_BYTES);
    pq_sponge_absorb(&work->sponge, shape, sizeof shape);
    pq_sponge_finish(&work->sponge, SHAKE_DOMAIN);
    pq_sponge_squeeze(&work->sponge, (uint8_t *)rho, SEED_BYTES);
    pq_sponge_squeeze(&work->sponge, (uint8_t *)work->seed.words, DIGEST_BYTES);
    pq_sponge_squeeze(&work->sponge, sk + SK_KEY, SEED_BYTES);
    pq_sponge_end(&work->sponge);
    PQ_PUBLIC(rho, SEED_BYTES); /* the seed of A is part of the public key */
    memcpy(pk, rho, SEED_BYTES);
    memcpy(sk, rho, SEED_BYTES);

    for (uint32_t column = 0; column < L; column++) {
        expand_secret(work, work->s1[column], sk, column);
        mldsa_ntt(work->s1[column]);
    }
    make_t(work, a, pk, sk, rho);
    PQ_PUBLIC(pk, PK_BYTES); /* the public key */

    hash_start(&work->sponge, pk, PK_BYTES);
    hash_finish(&work->sponge, sk + SK_TR, DIGEST_BYTES);
    return 0;
}

int EXPORTED(keygen)(uint8_t *pk, uint8_t *sk, const uint8_t seed[32])
{
    key_secrets work;
    poly a[SMALL ? 1 : 2 * L];
    check_core();
    return pq_leave(keygen(&work, a, pk, sk, seed), &work, sizeof work, STACK_BYTES);
}
