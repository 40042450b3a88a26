/* HQC-KEM, version 5.1. The includer gives the parameter set. */
#include <pqcore/hqc.h>

#include "core_check.h"
#include "hqc_ring.h"
#include "leave.h"

#define EXPORTED(name) PQ_JOIN(hqc, LEVEL, _v51_##name)

enum {
    SEED_BYTES = 32,
    SALT_BYTES = 16,
    CODE_BYTES = 2 * CORRECTABLE + MESSAGE_BYTES,
    V_BYTES = 16 * COPIES * CODE_BYTES,
    EK_BYTES = SEED_BYTES + POLY_BYTES,
    CT_SALT = POLY_BYTES + V_BYTES, /* c is u, v and the salt */
    CT_BYTES = CT_SALT + SALT_BYTES,
    STACK_BYTES = PQ_STACK_BYTES(1920, 4096), /* most of it for hqc_multiply's recursion */
};
_Static_assert(EK_BYTES == PQ_JOIN(HQC, LEVEL, _V51_EK_BYTES), "ek");
_Static_assert(CT_BYTES == PQ_JOIN(HQC, LEVEL, _V51_CT_BYTES), "c");

/* The byte that ends the input of each hash. G and I give 64 bytes, and H and J give 32. */
enum { G, H, I, J };

typedef struct {
    uint32_t words[SEED_BYTES / 4];
} seed_words;

/* All of it is wiped. */
typedef struct {
    pq_sponge sponge;
    ring ring;
    struct {
        seed_words seed;
        poly s;
    } ek;
    poly h, result;
    uint32_t positions[3][NOISE_WEIGHT];
    seed_words ek_hash, hashed[2], rejection_key;
    uint8_t sigma[MESSAGE_BYTES], message[MESSAGE_BYTES], codeword[CODE_BYTES];
    uint32_t difference;
} workspace;

static void absorb(workspace *w, const void *in, size_t length)
{
    pq_sponge_absorb(&w->sponge, in, length);
}

static void start_hash(workspace *w, uint8_t function, const void *in, size_t length)
{
    pq_sponge_start(&w->sponge, function == G || function == I ? SHA3_512_RATE : SHA3_256_RATE);
    absorb(w, in, length);
}

static void end_hash(workspace *w, uint8_t function, seed_words *out)
{
    absorb(w, &function, 1);
    pq_sponge_finish(&w->sponge, SHA3_DOMAIN);
    pq_sponge_squeeze(&w->sponge, (uint8_t *)out, (function == G || function == I ? 2 : 1) * SEED_BYTES);
    pq_sponge_end(&w->sponge);
}

/* The caller ends it. */
static pq_sponge *stream(workspace *w, const void *seed, const uint8_t *suffix)
{
    pq_sponge_start(&w->sponge, SHAKE256_RATE);
    absorb(w, seed, SEED_BYTES);
    if (suffix)
        absorb(w, suffix, 1);
    pq_sponge_finish(&w->sponge, SHAKE_DOMAIN);
    return &w->sponge;
}

/* Makes `ek`, `h` and `sigma`, and leaves y as the sparse factor. */
static void expand(workspace *w, const uint8_t *dk)
{
    const uint8_t length = MESSAGE_BYTES;
    uint32_t *const y = w->positions[0], *const x = w->positions[1];
    pq_sponge_squeeze(stream(w, dk, &length), (uint8_t *)w->hashed, SEED_BYTES);
    pq_sponge_squeeze(&w->sponge, w->sigma, MESSAGE_BYTES);
    pq_sponge_end(&w->sponge);
    start_hash(w, I, w->hashed, SEED_BYTES);
    end_hash(w, I, w->hashed);

    sample_secret(y, stream(w, w->hashed, NULL), w->h);
    sample_secret(x, &w->sponge, w->h);
    pq_sponge_end(&w->sponge);
    memcpy(&w->ek.seed, w->hashed + 1, SEED_BYTES);
    sample_uniform(w->h, stream(w, &w->ek.seed, NULL));

    set_sparse_factor(&w->ring, y, SECRET_WEIGHT);
    multiply(&w->ring, w->ek.s, w->h, x);
}

/* A part of a ciphertext at an aligned address. It lasts until the next product. */
static const pq_word *in_words(workspace *w, const uint8_t *part, size_t length)
{
    return pq_is_aligned(part) ? (const void *)part : copy_long(w->ring.space->product, part, length);
}

/* Writes the start of `result` to `out`, or if that is null, compares it with `expected`. */
static void emit(workspace *w, uint8_t *out, const uint8_t *expected, size_t at, size_t length)
{
    const uint8_t *const bytes = (const uint8_t *)w->result;
    if (out) {
        copy_long(out + at, bytes, length);
        return;
    }
    const pq_word *const words = in_words(w, expected + at, length);
    uint32_t difference = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < length / 4; i++)
        difference |= w->result[i] ^ words[i];
    for (size_t i = length / 4 * 4; i < length; i++)
        difference |= bytes[i] ^ expected[at + i];
    w->difference |= difference;
}

/* Derives the key and theta, in `hashed`, and encrypts `message` under `h` and `ek.s`. */
static void encapsulate(workspace *w, uint8_t *out, const uint8_t *expected, const void *ek,
                        const uint8_t *salt)
{
    start_hash(w, H, ek, EK_BYTES);
    end_hash(w, H, &w->ek_hash);
    start_hash(w, G, &w->ek_hash, SEED_BYTES);
    absorb(w, w->message, MESSAGE_BYTES);
    absorb(w, salt, SALT_BYTES);
    end_hash(w, G, w->hashed);

    uint32_t *const r2 = w->positions[0], *const e = w->positions[1], *const r1 = w->positions[2];
    pq_sponge_squeeze(stream(w, w->hashed + 1, NULL), (uint8_t *)w->positions, sizeof w->positions);
    pq_sponge_end(&w->sponge);
    sample_noise(r2);
    sample_noise(e);
    sample_noise(r1);
    set_sparse_factor(&w->ring, r2, NOISE_WEIGHT);

    multiply(&w->ring, w->result, w->h, r1);
    emit(w, out, expected, 0, POLY_BYTES);

    multiply(&w->ring, w->result, w->ek.s, e);
    hqc_reed_solomon_encode(w->codeword, w->message, MESSAGE_BYTES, CORRECTABLE, &GENERATOR);
    hqc_reed_muller_add(w->result, w->codeword, CODE_BYTES, COPIES);
    emit(w, out, expected, POLY_BYTES, V_BYTES);
}

/* Into `message`, with y as the sparse factor. */
static void decrypt(workspace *w, const uint8_t *c)
{
    read_poly(w->result, c);
    multiply(&w->ring, w->result, w->result, NULL);
    const pq_word *const v = in_words(w, c + POLY_BYTES, V_BYTES);
#pragma GCC unroll 8
    for (int i = 0; i < V_BYTES / 4; i++)
        w->result[i] ^= v[i];
    hqc_reed_muller_decode(w->codeword, w->result, CODE_BYTES, COPIES);
    hqc_reed_solomon_decode(w->message, w->codeword, MESSAGE_BYTES, CORRECTABLE);
}

/* Each of these three reads all of its inputs before it writes, so an output may overlap those. */

PQ_APART int keygen(workspace *w, uint8_t *ek, uint8_t *dk, const uint8_t seed[32])
{
    if (pq_overlap(ek, EK_BYTES, dk, SEED_BYTES))
        return pq_fail(ek, EK_BYTES, dk, SEED_BYTES);
    uint8_t kept_seed[SEED_BYTES];
    memcpy(kept_seed, seed, SEED_BYTES);
    expand(w, kept_seed);
    copy_long(ek, (const uint8_t *)&w->ek, EK_BYTES);
    PQ_PUBLIC(ek, EK_BYTES); /* the public key */
    memcpy(dk, kept_seed, SEED_BYTES);
    wipe_ring(&w->ring);
    return 0;
}

PQ_APART int encaps(workspace *w, uint8_t *c, uint8_t *k, const uint8_t *ek, const uint8_t *m,
                    const uint8_t salt[16])
{
    if (pq_overlap(c, CT_BYTES, k, SEED_BYTES))
        return pq_fail(c, CT_BYTES, k, SEED_BYTES);
    uint8_t kept_salt[SALT_BYTES];
    memcpy(kept_salt, salt, SALT_BYTES);
    sample_uniform(w->h, stream(w, ek, NULL));
    read_poly(w->ek.s, ek + SEED_BYTES);
    memcpy(w->message, m, MESSAGE_BYTES);
    encapsulate(w, c, NULL, ek, kept_salt);
    memcpy(c + CT_SALT, kept_salt, SALT_BYTES);
    PQ_PUBLIC(c, CT_BYTES); /* it is sent in the open */
    memcpy(k, w->hashed, SEED_BYTES);
    wipe_ring(&w->ring);
    return 0;
}

PQ_APART int decaps(workspace *w, uint8_t *k, const uint8_t *c, const uint8_t *dk)
{
    w->difference = 0;
    expand(w, dk);
    decrypt(w, c);
    encapsulate(w, NULL, c, &w->ek, c + CT_SALT);

    start_hash(w, J, &w->ek_hash, SEED_BYTES);
    absorb(w, w->sigma, MESSAGE_BYTES);
    absorb(w, c, CT_BYTES);
    end_hash(w, J, &w->rejection_key);

    uint32_t *const key = w->hashed[0].words;
    const uint32_t accepts = pq_mask_if_zero(w->difference);
    for (int i = 0; i < SEED_BYTES / 4; i++)
        key[i] = pq_select(accepts, key[i], w->rejection_key.words[i]);
    memcpy(k, key, SEED_BYTES);
    pq_wipe(w->ring.space->product, sizeof(poly)); /* where `in_words` copies to */
    wipe_ring(&w->ring);
    return 0;
}

PQ_INLINE void begin(workspace *w, ring_space *space)
{
    check_core();
    w->ring.space = space, w->ring.is_used = 0;
}

int EXPORTED(keygen)(uint8_t *ek, uint8_t *dk, const uint8_t seed[32])
{
    workspace w;
    ring_space space;
    begin(&w, &space);
    return pq_leave(keygen(&w, ek, dk, seed), &w, sizeof w, STACK_BYTES);
}

int EXPORTED(encaps)(uint8_t *c, uint8_t *k, const uint8_t *ek, const uint8_t *m,
                     const uint8_t salt[16])
{
    workspace w;
    ring_space space;
    begin(&w, &space);
    return pq_leave(encaps(&w, c, k, ek, m, salt), &w, sizeof w, STACK_BYTES);
}

int EXPORTED(decaps)(uint8_t *k, const uint8_t *c, const uint8_t *dk)
{
    workspace w;
    ring_space space;
    begin(&w, &space);
    return pq_leave(decaps(&w, k, c, dk), &w, sizeof w, STACK_BYTES);
}
