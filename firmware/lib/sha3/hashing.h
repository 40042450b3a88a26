/* What SHA-3 and SHAKE share. A public context holds a sponge that is paused between calls. */
#ifndef PQCORE_HASHING_H
#define PQCORE_HASHING_H

#include <pqcore/sha3.h>

#include "sponge.h"

_Static_assert(sizeof(pq_sponge) <= sizeof(sha3_context), "a context must hold a sponge");
_Static_assert(sizeof(pq_sponge) <= sizeof(shake_context), "a context must hold a sponge");

static inline void hash_at_once(uint8_t *out, size_t outlen, const uint8_t *in, size_t inlen,
                                size_t rate, uint8_t domain)
{
    pq_sponge sponge;
    pq_sponge_start(&sponge, rate);
    pq_sponge_absorb(&sponge, in, inlen);
    pq_sponge_finish(&sponge, domain);
    pq_sponge_squeeze(&sponge, out, outlen);
    pq_sponge_end(&sponge);
}

static inline void start_paused(pq_sponge *sponge, size_t rate)
{
    pq_sponge_start(sponge, rate);
    pq_sponge_pause(sponge);
}

static inline void absorb_paused(pq_sponge *sponge, const uint8_t *in, size_t inlen)
{
    pq_sponge_resume(sponge);
    pq_sponge_absorb(sponge, in, inlen);
    pq_sponge_pause(sponge);
}

#endif
