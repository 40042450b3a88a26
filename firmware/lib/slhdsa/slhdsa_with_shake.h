/* SLH-DSA's hashes from SHAKE256: section 11.1 of FIPS 205. slhdsa_hash.h has the short ones. */
#include "message.h"

#define EXPORTED(name) PQ_JOIN(slhdsa_shake_, SET, _##name)
#define FOR_N(name) PQ_JOIN(slhdsa_hash_, name, N)
#define WOTS(name) PQ_JOIN(slhdsa_wots_, name, N)

enum { STACK_BYTES = PQ_STACK_BYTES(768, 1152) };

PQ_INLINE void begin_hashes(workspace *w) { w->hold = slhdsa_hash_begin(); }

PQ_INLINE void end_hashes(workspace *w) { slhdsa_hash_end(w->hold); }

PQ_INLINE void set_seed(workspace *w, const void *seed) { memcpy(&w->leaf.seed, seed, N); }

PQ_INLINE void finish(workspace *w, void *out, size_t length)
{
    pq_sponge_finish(&w->sponge, SHAKE_DOMAIN);
    pq_sponge_squeeze(&w->sponge, out, length);
    pq_sponge_end(&w->sponge);
}

/* T */
PQ_INLINE void hash_ends(workspace *w, value *out, size_t count)
{
    pq_sponge_start(&w->sponge, SHAKE256_RATE);
    pq_sponge_absorb(&w->sponge, (const uint8_t *)&w->leaf, sizeof w->leaf);
    pq_sponge_absorb(&w->sponge, (const uint8_t *)w->ends, count * N);
    finish(w, out, N);
}

/* Of n bytes, `length` more, and the message. */
static void hash_message(workspace *w, uint8_t *out, size_t outlen, const uint8_t *first,
                         const uint8_t *second, size_t length, const message *m)
{
    pq_sponge_start(&w->sponge, SHAKE256_RATE);
    pq_sponge_absorb(&w->sponge, first, N);
    pq_sponge_absorb(&w->sponge, second, length);
    ABSORB_MESSAGE(pq_sponge_absorb, &w->sponge, m);
    finish(w, out, outlen);
}

/* PRF_msg */
PQ_INLINE void make_randomiser(workspace *w, uint8_t *r, const uint8_t *key, const uint8_t *rnd,
                               const message *m)
{
    hash_message(w, r, N, key, rnd, N, m);
}

/* H_msg */
PQ_INLINE void make_digest(workspace *w, uint8_t *out, size_t outlen, const uint8_t *r,
                           const uint8_t *pk, const message *m)
{
    hash_message(w, out, outlen, r, pk, 2 * N, m);
}
