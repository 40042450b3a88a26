/* What SHA-3 and SHAKE share. A public context holds a sponge that is paused between calls. */
#ifndef PQCORE_HASHING_H
#define PQCORE_HASHING_H

#include <pqcore/fatal.h>
#include <pqcore/sha3.h>

#include "core_check.h"
#include "leave.h"
#include "sponge.h"

/* Neither zeros nor leftovers on the stack are likely to pass for one of these. */
enum { ABSORBING = 0x5EED41B5, SQUEEZING = 0x5EED0F0E };

typedef struct __attribute__((may_alias)) {
    pq_sponge sponge;
    uint32_t phase;
} hash_context;

_Static_assert(sizeof(hash_context) <= sizeof(sha3_context), "a context must hold a sponge");
_Static_assert(sizeof(hash_context) <= sizeof(shake_context), "a context must hold a sponge");
_Static_assert(SHAKE128_RATE == SHAKE128_BLOCK_BYTES && SHAKE256_RATE == SHAKE256_BLOCK_BYTES, "the same");
_Static_assert(SHA3_256_RATE == SHA3_256_BLOCK_BYTES && SHA3_512_RATE == SHA3_512_BLOCK_BYTES, "the same");

PQ_INLINE void leave_sponge(void)
{
    if (pq_sponge_stack_bytes)
        pq_leave(0, NULL, 0, pq_sponge_stack_bytes);
}

PQ_INLINE void hash_at_once(uint8_t *out, size_t outlen, const uint8_t *in, size_t inlen,
                            size_t rate, uint8_t domain)
{
    pq_sponge sponge;
    check_core();
    pq_sponge_start(&sponge, rate);
    pq_sponge_absorb(&sponge, in, inlen);
    pq_sponge_finish(&sponge, domain);
    pq_sponge_squeeze(&sponge, out, outlen);
    pq_sponge_end(&sponge);
    leave_sponge();
}

static inline void start_paused(hash_context *context, size_t rate)
{
    check_core();
    context->phase = ABSORBING;
    pq_sponge_start(&context->sponge, rate);
    pq_sponge_pause(&context->sponge);
}

/* Going on would give output that does not depend on the input. */
static inline void require_phase(const hash_context *context, uint32_t phase)
{
    if (context->phase == phase)
        return;
    pq_fatal(context->phase == SQUEEZING
                 ? "shake_absorb was called after the input had ended: call init to start again"
                 : "a hash context was used after it was finished or wiped, or before its init");
}

static inline void absorb_paused(hash_context *context, const uint8_t *in, size_t inlen)
{
    require_phase(context, ABSORBING);
    pq_sponge_resume(&context->sponge);
    pq_sponge_absorb(&context->sponge, in, inlen);
    pq_sponge_pause(&context->sponge);
    leave_sponge();
}

#endif
