/* ML-KEM (FIPS 203, sections 6 and 7). The includer defines LEVEL, K, ETA1, ETA2, DU and DV. */
#include <pqcore/mlkem.h>

#include "core_check.h"
#include "leave.h"
#include "masks.h"
#include "mlkem_pke.h"

#define PUBLIC(name) PQ_JOIN(mlkem, LEVEL, _##name)

enum {
    EK_BYTES = VECTOR_BYTES + SEED_BYTES,
    CT_BYTES = K * U_BYTES + V_BYTES,
    /* dk is the secret vector, then ek, H(ek) and z. */
    DK_EK = VECTOR_BYTES,
    DK_HASH = DK_EK + EK_BYTES,
    DK_Z = DK_HASH + SEED_BYTES,
    DK_BYTES = DK_Z + SEED_BYTES,
    STACK_BYTES = PQ_STACK_BYTES(640, 896),
};

_Static_assert(EK_BYTES == PQ_JOIN(MLKEM, LEVEL, _EK_BYTES), "ek");
_Static_assert(DK_BYTES == PQ_JOIN(MLKEM, LEVEL, _DK_BYTES), "dk");
_Static_assert(CT_BYTES == PQ_JOIN(MLKEM, LEVEL, _CT_BYTES), "c");

typedef struct {
    uint8_t rate, domain, length;
} hash_function;

static const hash_function G = {SHA3_512_RATE, SHA3_DOMAIN, 2 * SEED_BYTES};
static const hash_function H = {SHA3_256_RATE, SHA3_DOMAIN, SEED_BYTES};
static const hash_function J = {SHAKE256_RATE, SHAKE_DOMAIN, SEED_BYTES};

/* Of 32 bytes, then `length` more. */
static void hash(pq_sponge *sponge, const hash_function *function, void *out, const void *first,
                 const uint8_t *rest, size_t length)
{
    pq_sponge_start(sponge, function->rate);
    pq_sponge_absorb(sponge, first, SEED_BYTES);
    pq_sponge_absorb(sponge, rest, length);
    pq_sponge_finish(sponge, function->domain);
    pq_sponge_squeeze(sponge, out, function->length);
    pq_sponge_end(sponge);
}

static void hash_ek(pq_sponge *sponge, void *out, const uint8_t *ek)
{
    hash(sponge, &H, out, ek, ek + SEED_BYTES, EK_BYTES - SEED_BYTES);
}

/* Each of these three reads all of its inputs before it writes, so an output may overlap those. */

/* Algorithm 16. */
PQ_APART int keygen(workspace *w, uint8_t *ek, uint8_t *dk, const uint8_t seed[64])
{
    if (pq_overlap(ek, EK_BYTES, dk, DK_BYTES))
        return pq_fail(ek, EK_BYTES, dk, DK_BYTES);
    const uint8_t rank = K;
    hash(&w->sponge, &G, w->secret.hashed, seed, &rank, 1);
    memcpy(w->secret.message, seed + SEED_BYTES, SEED_BYTES);
    pke_keygen(w, ek, dk);
    PQ_PUBLIC(ek, EK_BYTES); /* the public key */
    memcpy(dk + DK_EK, ek, EK_BYTES);
    hash_ek(&w->sponge, dk + DK_HASH, ek);
    memcpy(dk + DK_Z, w->secret.message, SEED_BYTES);
    return 0;
}

/* Algorithm 17. */
PQ_APART int encaps(workspace *w, uint8_t *c, uint8_t *k, const uint8_t *ek, const uint8_t m[32])
{
    if (pq_overlap(c, CT_BYTES, k, SEED_BYTES) || decode_checked_row(w->row, N, ek, w->secret.bytes))
        return pq_fail(c, CT_BYTES, k, SEED_BYTES);
    set_rho(w, ek + VECTOR_BYTES);
    memcpy(w->secret.message, m, SEED_BYTES);
    hash_ek(&w->sponge, w->secret.bytes, ek);
    hash(&w->sponge, &G, w->secret.hashed, w->secret.message, (const uint8_t *)w->secret.bytes, SEED_BYTES);
    pke_encrypt(w, &(ciphertext){c, NULL, 0});
    PQ_PUBLIC(c, CT_BYTES); /* it is sent in the open */
    memcpy(k, w->secret.hashed, SEED_BYTES);
    return 0;
}

/* Replaces `key` with `other` if `difference` is not zero, in the same time either way. */
static void replace_if(uint32_t difference, uint32_t *key, const uint32_t *other)
{
    const uint32_t differs = pq_mask_if_negative(difference | -difference);
    for (int i = 0; i < SEED_WORDS; i++)
        key[i] = pq_select(differs, other[i], key[i]);
}

/* Algorithm 18. */
PQ_APART int decaps(workspace *w, uint8_t *k, const uint8_t *c, const uint8_t *dk)
{
    ciphertext again = {NULL, c, 0};
    uint32_t *const key = w->secret.hashed, *const rejection_key = w->secret.bytes;

    pke_decrypt(w, c, dk);
    hash(&w->sponge, &G, w->secret.hashed, w->secret.message, dk + DK_HASH, SEED_BYTES);
    decode_row(w, dk + DK_EK);
    set_rho(w, dk + DK_EK + VECTOR_BYTES);
    pke_encrypt(w, &again);
    hash(&w->sponge, &J, rejection_key, dk + DK_Z, c, CT_BYTES);
    replace_if(again.difference, key, rejection_key);
    memcpy(k, key, SEED_BYTES);
    return 0;
}

/* The hash check of section 7.3. It reads only the public parts of dk, so its verdict is public. */
PQ_APART int hash_is_wrong(pq_sponge *sponge, const uint8_t *dk)
{
    uint32_t digest[SEED_WORDS], spare[SEED_WORDS];
    hash_ek(sponge, digest, dk + DK_EK);
    const void *const expected = pq_readable(dk + DK_HASH, SEED_BYTES, spare);
    return pq_public_if(mlkem_difference(digest, expected, SEED_BYTES));
}

PQ_INLINE int leave(workspace *w, int status)
{
    return pq_leave(status, &w->secret, sizeof w->secret, STACK_BYTES);
}

int PUBLIC(keygen)(uint8_t *ek, uint8_t *dk, const uint8_t seed[64])
{
    workspace w;
    check_core();
    return leave(&w, keygen(&w, ek, dk, seed));
}

int PUBLIC(encaps)(uint8_t *c, uint8_t *k, const uint8_t *ek, const uint8_t m[32])
{
    workspace w;
    check_core();
    return leave(&w, encaps(&w, c, k, ek, m));
}

int PUBLIC(decaps)(uint8_t *k, const uint8_t *c, const uint8_t *dk)
{
    workspace w;
    check_core();
    if (hash_is_wrong(&w.sponge, dk)) {
        memset(k, 0, SEED_BYTES);
        return 1;
    }
    return leave(&w, decaps(&w, k, c, dk));
}

int PUBLIC(decaps_prechecked)(uint8_t *k, const uint8_t *c, const uint8_t *dk)
{
    workspace w;
    check_core();
    return leave(&w, decaps(&w, k, c, dk));
}

int PUBLIC(check_ek)(const uint8_t *ek)
{
    _Alignas(4) int16_t t[N];
    uint32_t spare[POLY_BYTES / 4];
    check_core();
    return decode_checked_row(t, 0, ek, spare) != 0;
}

int PUBLIC(check_dk)(const uint8_t *dk)
{
    pq_sponge sponge;
    check_core();
    return hash_is_wrong(&sponge, dk);
}
