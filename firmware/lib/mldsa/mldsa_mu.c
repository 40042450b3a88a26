/* mu = H(H(pk) || M'), for a message that comes in pieces: line 6 of FIPS 204's algorithm 7. */
#include "mldsa_mu.h"

#include "message.h"

_Static_assert(MAX_CONTEXT_BYTES == MLDSA_MAX_CONTEXT_BYTES, "as the header says");

int mldsa_mu_begin(mldsa_mu_context *context, const uint8_t *pk, size_t pk_bytes, const uint8_t *ctx,
                   size_t ctxlen)
{
    if (ctxlen > MAX_CONTEXT_BYTES) {
        shake_wipe(&context->hash); /* so that a caller who ignores the status is stopped */
        return 1;
    }
    uint32_t tr[MLDSA_MU_BYTES / 4];
    const message *const opening = &(message){PURE, ctx, ctxlen, NULL, 0};
    shake256((uint8_t *)tr, sizeof tr, pk, pk_bytes);
    shake256_init(&context->hash);
    shake_absorb(&context->hash, (const uint8_t *)tr, sizeof tr);
    ABSORB_MESSAGE(shake_absorb, &context->hash, opening);
    return 0;
}

void mldsa_mu_update(mldsa_mu_context *context, const uint8_t *m, size_t mlen)
{
    shake_absorb(&context->hash, m, mlen);
}

void mldsa_mu_final(mldsa_mu_context *context, uint8_t mu[MLDSA_MU_BYTES])
{
    shake_squeeze(&context->hash, mu, MLDSA_MU_BYTES);
    shake_wipe(&context->hash);
}
