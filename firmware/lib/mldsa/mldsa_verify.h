/* Verification: algorithms 3 and 8 of FIPS 204. Its time may depend on its inputs. Its workspace
 * is wiped, since a message or a signature may be confidential (section 3.6.3). */
#include "mldsa_hashing.h"
#include "mldsa_hints.h"
#include "mldsa_matrix.h"
#include "mldsa_mu.h"

typedef struct {
    uint32_t rho[SEED_BYTES / 4];
    uint32_t w1[K][W1_BYTES / 4];
    poly vector[L + 1]; /* the transforms of z, then that of -c 2^d */
    union {
        poly entries[SMALL ? 2 : L - 1]; /* while a row is multiplied */
        struct {
            pq_sponge sponge;
            uint32_t digest[DIGEST_BYTES / 4];
        };
    };
} verifier;

PQ_INLINE void transform_t1(poly t1, const uint8_t *pk, uint32_t row, poly spare)
{
    mldsa_unpack_t1(t1, pq_readable(pk + PK_T1 + row * T1_BYTES, T1_BYTES, spare));
    mldsa_ntt(t1);
}

/* A z - c t1 2^d is the matrix (A | t1) times the vector. This gives one row of the product,
 * transformed back. */
PQ_INLINE int32_t *multiply_row(verifier *work, const uint8_t *pk, uint32_t row)
{
    poly *const entries = work->entries;
    int32_t *const w = entries[0];
    if (SMALL) {
        transform_t1(entries[1], pk, row, w);
        pq_wipe(w, sizeof(poly));
        mldsa_pointwise_add(w, entries[1], work->vector[L]);
        add_row(w, entries[1], work->rho, row, work->vector);
        mldsa_intt(w);
    } else {
        /* To save stack, the row is taken in two parts: all but its last two entries, then those. */
        expand_row(entries, work->rho, row, 0, L - 1);
        FOR_SET(mldsa_dot_short_row)(w, *entries, *work->vector);
        transform_t1(entries[2], pk, row, entries[1]);
        expand_entry(entries[1], work->rho, row, L - 1);
        mldsa_intt_of_dot_add(w, entries[1], work->vector[L - 1]);
    }
    return w;
}

static void recover_w1(verifier *work, const uint8_t *hints, const uint8_t *pk, uint32_t row)
{
    int32_t *const w = multiply_row(work, pk, row);
    use_hints(w, hints, row);
    FOR_SET(mldsa_pack_w1)(work->w1[row], w);
}

PQ_APART int is_invalid(verifier *work, const uint8_t *sig, size_t siglen, const message *m,
                        const uint8_t *pk)
{
    if (siglen != SIG_BYTES || hints_are_malformed(sig + SIG_HINT))
        return 1;
    for (uint32_t column = 0; column < L; column++) {
        const pq_word *z = pq_readable(sig + SIG_Z + column * Z_BYTES, Z_BYTES, work->entries);
        if (FOR_SET(mldsa_unpack_z)(work->vector[column], z))
            return 1;
        mldsa_ntt(work->vector[column]);
    }
    expand_challenge(&work->sponge, work->vector[L], sig, Q - (1 << D));

    memcpy(work->rho, pk, SEED_BYTES);
    for (uint32_t row = 0; row < K; row++)
        recover_w1(work, sig + SIG_HINT, pk, row);

    /* The digest is tr, then mu, then the commitment hash. */
    if (m->form == MU) {
        memcpy(work->digest, m->bytes, DIGEST_BYTES);
    } else {
        hash_start(&work->sponge, pk, PK_BYTES);
        hash_finish(&work->sponge, work->digest, DIGEST_BYTES);
        hash_message(&work->sponge, work->digest, work->digest, m);
    }
    hash_start(&work->sponge, work->digest, DIGEST_BYTES);
    pq_sponge_absorb(&work->sponge, (const uint8_t *)work->w1, sizeof work->w1);
    hash_finish(&work->sponge, work->digest, COMMITMENT_BYTES);

    const pq_word *claimed = pq_readable(sig, COMMITMENT_BYTES, work->vector);
    uint32_t difference = 0;
    for (uint32_t i = 0; i < COMMITMENT_BYTES / 4; i++)
        difference |= claimed[i] ^ work->digest[i];
    return difference != 0;
}

static int verify(const uint8_t *sig, size_t siglen, const message *m, const uint8_t *pk)
{
    verifier work;
    check_core();
    return pq_leave(is_invalid(&work, sig, siglen, m, pk), &work, sizeof work, STACK_BYTES);
}

int EXPORTED(verify)(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                     const uint8_t *ctx, size_t ctxlen, const uint8_t *pk)
{
    if (ctxlen > MAX_CONTEXT_BYTES)
        return 1;
    return verify(sig, siglen, &(message){PURE, ctx, ctxlen, m, mlen}, pk);
}

int EXPORTED(verify_mu)(const uint8_t *sig, size_t siglen, const uint8_t mu[64], const uint8_t *pk)
{
    return verify(sig, siglen, &(message){MU, NULL, 0, mu, DIGEST_BYTES}, pk);
}

int EXPORTED(verify_hash)(const uint8_t *sig, size_t siglen, const uint8_t *digest, pq_hash hash,
                          const uint8_t *ctx, size_t ctxlen, const uint8_t *pk)
{
    message m;
    const int status = prehashed(&m, digest, hash, ctx, ctxlen);
    return status ? status : verify(sig, siglen, &m, pk);
}

/* For tests: `m` is the standard's M'. */
int EXPORTED(verify_internal)(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,
                              const uint8_t *pk)
{
    return verify(sig, siglen, &(message){WHOLE, NULL, 0, m, mlen}, pk);
}

int EXPORTED(mu_init)(mldsa_mu_context *context, const uint8_t *pk, const uint8_t *ctx, size_t ctxlen)
{
    return mldsa_mu_begin(context, pk, PK_BYTES, ctx, ctxlen);
}
