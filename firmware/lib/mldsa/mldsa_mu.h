#ifndef PQCORE_MLDSA_MU_H
#define PQCORE_MLDSA_MU_H

#include <pqcore/mldsa.h>

/* Every parameter set's mu_init. */
int mldsa_mu_begin(mldsa_mu_context *context, const uint8_t *pk, size_t pk_bytes, const uint8_t *ctx,
                   size_t ctxlen);

#endif
