/* SHAKE128 and SHAKE256. */
#include "hashing.h"

static pq_sponge *sponge_of(shake_context *context) { return (pq_sponge *)context; }

void shake128(uint8_t *out, size_t outlen, const uint8_t *in, size_t inlen)
{
    hash_at_once(out, outlen, in, inlen, SHAKE128_RATE, SHAKE_DOMAIN);
}

void shake256(uint8_t *out, size_t outlen, const uint8_t *in, size_t inlen)
{
    hash_at_once(out, outlen, in, inlen, SHAKE256_RATE, SHAKE_DOMAIN);
}

void shake128_init(shake_context *context) { start_paused(sponge_of(context), SHAKE128_RATE); }

void shake256_init(shake_context *context) { start_paused(sponge_of(context), SHAKE256_RATE); }

void shake_absorb(shake_context *context, const uint8_t *in, size_t inlen)
{
    absorb_paused(sponge_of(context), in, inlen);
}

void shake_finalize(shake_context *context)
{
    pq_sponge *sponge = sponge_of(context);
    pq_sponge_resume(sponge);
    pq_sponge_finish(sponge, SHAKE_DOMAIN);
    pq_sponge_pause(sponge);
}

void shake_squeeze(shake_context *context, uint8_t *out, size_t outlen)
{
    pq_sponge *sponge = sponge_of(context);
    pq_sponge_resume(sponge);
    pq_sponge_squeeze(sponge, out, outlen);
    pq_sponge_pause(sponge);
}

void shake_wipe(shake_context *context) { pq_sponge_end(sponge_of(context)); }
