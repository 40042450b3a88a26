/* ML-KEM (FIPS 203, sections 6 and 7). The includer defines LEVEL, K, ETA1, ETA2, DU and DV. */
#include <pqcore/mlkem.h>

#include "masks.h"
#include "mlkem_pke.h"
#include "sponge.h"

#define PUBLIC(name) PQ_JOIN(mlkem, LEVEL, _##name)

enum {
    EK_BYTES = VECTOR_BYTES + SEED_BYTES,
    CT_BYTES = K * U_BYTES + V_BYTES,
    /* dk is the secret vector, then ek, H(ek) and z. */
    DK_EK = VECTOR_BYTES,
    DK_HASH = DK_EK + EK_BYTES,
    DK_Z = DK_HASH + SEED_BYTES,
};

_Static_assert(EK_BYTES == PQ_JOIN(MLKEM, LEVEL, _EK_BYTES), "ek");
_Static_assert(DK_Z + SEED_BYTES == PQ_JOIN(MLKEM, LEVEL, _DK_BYTES), "dk");
_Static_assert(CT_BYTES == PQ_JOIN(MLKEM, LEVEL, _CT_BYTES), "c");

typedef struct {
    uint8_t rate, domain, length;
} hash_function;

static const hash_function G = {SHA3_512_RATE, SHA3_DOMAIN, 2 * SEED_BYTES};
static const hash_function H = {SHA3_256_RATE, SHA3_DOMAIN, SEED_BYTES};
static const hash_function J = {SHAKE256_RATE, SHAKE_DOMAIN, SEED_BYTES};

/* Of 32 bytes, then `length` more. */
static void hash(const hash_function *function, void *out, const void *first, const uint8_t *rest,
                 size_t length)
{
    pq_sponge sponge;
    pq_sponge_start(&sponge, function->rate);
    pq_sponge_absorb(&sponge, first, SEED_BYTES);
    pq_sponge_absorb(&sponge, rest, length);
    pq_sponge_finish(&sponge, function->domain);
    pq_sponge_squeeze(&sponge, out, function->length);
    pq_sponge_end(&sponge);
}

static void hash_ek(void *out, const uint8_t *ek)
{
    hash(&H, out, ek, ek + SEED_BYTES, EK_BYTES - SEED_BYTES);
}

/* Algorithm 16. */
int PUBLIC(keygen)(uint8_t *ek, uint8_t *dk, const uint8_t seed[64])
{
    workspace w;
    const uint8_t rank = K;
    hash(&G, w.secret.hashed, seed, &rank, 1);
    pke_keygen(&w, ek, dk);
    memcpy(dk + DK_EK, ek, EK_BYTES);
    hash_ek(dk + DK_HASH, ek);
    memcpy(dk + DK_Z, seed + SEED_BYTES, SEED_BYTES);
    pq_wipe(&w.secret, sizeof w.secret);
    return 0;
}

/* Algorithm 17. */
int PUBLIC(encaps)(uint8_t *c, uint8_t *k, const uint8_t *ek, const uint8_t m[32])
{
    workspace w;
    memcpy(w.secret.message, m, SEED_BYTES);
    hash_ek(w.secret.bytes, ek);
    hash(&G, w.secret.hashed, w.secret.message, (const uint8_t *)w.secret.bytes, SEED_BYTES);
    pke_encrypt(&w, &(ciphertext){c, NULL, 0}, ek);
    memcpy(k, w.secret.hashed, SEED_BYTES);
    pq_wipe(&w.secret, sizeof w.secret);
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
int PUBLIC(decaps)(uint8_t *k, const uint8_t *c, const uint8_t *dk)
{
    workspace w;
    ciphertext again = {NULL, c, 0};
    uint32_t *const key = w.secret.hashed, *const rejection_key = w.secret.bytes;

    pke_decrypt(&w, c, dk);
    hash(&G, w.secret.hashed, w.secret.message, dk + DK_HASH, SEED_BYTES);
    pke_encrypt(&w, &again, dk + DK_EK);
    hash(&J, rejection_key, dk + DK_Z, c, CT_BYTES);
    replace_if(again.difference, key, rejection_key);
    memcpy(k, key, SEED_BYTES);
    pq_wipe(&again.difference, sizeof again.difference);
    pq_wipe(&w.secret, sizeof w.secret);
    return 0;
}

int PUBLIC(check_ek)(const uint8_t *ek)
{
    _Alignas(4) int16_t t[N];
    uint32_t spare[POLY_BYTES / 4];
    int32_t signs = 0;
    for (int i = 0; i < K; i++) {
        mlkem_decode(t, pq_readable(ek + i * POLY_BYTES, POLY_BYTES, spare));
#pragma GCC unroll 8
        for (int j = 0; j < N; j++)
            signs |= MLKEM_Q - 1 - t[j];
    }
    return signs < 0;
}

int PUBLIC(check_dk)(const uint8_t *dk)
{
    uint32_t digest[SEED_WORDS], spare[SEED_WORDS];
    hash_ek(digest, dk + DK_EK);
    return mlkem_difference(digest, pq_readable(dk + DK_HASH, SEED_BYTES, spare), SEED_BYTES) != 0;
}
