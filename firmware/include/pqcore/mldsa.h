/* ML-DSA signatures (FIPS 204). Every function that has a status returns 0 for success or valid.
 *
 * Buffers may have any alignment, but are faster 4-byte aligned. A context has at most 255 bytes. A
 * message or context of length 0 may be NULL. An output may overlap an input, but keygen fails if pk
 * overlaps sk, and zeroes both. Signing fails on a secret key with a coefficient out of range, and
 * writes `sig` only on success.
 *
 * The standard leaves these to the caller:
 *
 *   - A key shall have exactly the length below. Check one that you receive, since no function
 *     can. Verification checks the signature's length itself (section 3.6.2).
 *   - `seed` and `rnd` shall be fresh from an approved generator (section 3.6.1), as <pqcore/random.h>
 *     says. A NULL `rnd` gives a deterministic signature, which helps fault and power attacks.
 *   - A seed is as secret as the key, and both shall be destroyed when no longer needed (3.6.3).
 *   - A key pair shall serve only for ML-DSA signatures, and a verifier shall have assurance of whose
 *     a public key is, and that its owner has the secret key (section 3.5).
 *   - A `mu` or a digest that is made elsewhere shall come from a validated module (5.4 and 6.2).
 */
#ifndef PQCORE_MLDSA_H
#define PQCORE_MLDSA_H

#include <pqcore/prehash.h>
#include <pqcore/random.h>
#include <pqcore/sha3.h>

#define MLDSA_SEED_BYTES 32
#define MLDSA_RND_BYTES 32
#define MLDSA_MU_BYTES 64
#define MLDSA_MAX_CONTEXT_BYTES 255

#define MLDSA44_PK_BYTES 1312
#define MLDSA44_SK_BYTES 2560
#define MLDSA44_SIG_BYTES 2420

#define MLDSA65_PK_BYTES 1952
#define MLDSA65_SK_BYTES 4032
#define MLDSA65_SIG_BYTES 3309

#define MLDSA87_PK_BYTES 2592
#define MLDSA87_SK_BYTES 4896
#define MLDSA87_SIG_BYTES 4627

#ifdef __cplusplus
extern "C" {
#endif

/* A message in pieces becomes the 64 bytes `mu`: call a parameter set's mu_init, update any number of
 * times, and final, which wipes the context. A signature of that mu is an ordinary one of the message.
 * A call on a context that is finished, or whose init failed, stops the program through pq_fatal. */
typedef struct {
    shake_context hash;
} mldsa_mu_context;

void mldsa_mu_update(mldsa_mu_context *context, const uint8_t *m, size_t mlen);
void mldsa_mu_final(mldsa_mu_context *context, uint8_t mu[MLDSA_MU_BYTES]);

/* Each parameter set has these, as in mldsa65_sign_random. Those that end in _random call your
 * pq_randombytes, and the others take the randomness as an argument. The _hash ones are HashML-DSA. */
#define MLDSA_DECLARE(set)                                                                         \
    int set##_keygen_random(uint8_t *pk, uint8_t *sk);                                             \
    int set##_keygen(uint8_t *pk, uint8_t *sk, const uint8_t seed[32]);                            \
                                                                                                   \
    int set##_sign_random(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *ctx,         \
                          size_t ctxlen, const uint8_t *sk);                                       \
    int set##_sign(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *ctx, size_t ctxlen, \
                   const uint8_t *sk, const uint8_t *rnd);                                         \
    int set##_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,             \
                     const uint8_t *ctx, size_t ctxlen, const uint8_t *pk);                        \
                                                                                                   \
    int set##_mu_init(mldsa_mu_context *context, const uint8_t *pk, const uint8_t *ctx,            \
                      size_t ctxlen);                                                              \
    int set##_sign_mu_random(uint8_t *sig, const uint8_t mu[64], const uint8_t *sk);               \
    int set##_sign_mu(uint8_t *sig, const uint8_t mu[64], const uint8_t *sk, const uint8_t *rnd);  \
    int set##_verify_mu(const uint8_t *sig, size_t siglen, const uint8_t mu[64],                   \
                        const uint8_t *pk);                                                        \
                                                                                                   \
    int set##_sign_hash_random(uint8_t *sig, const uint8_t *digest, pq_hash hash,                  \
                               const uint8_t *ctx, size_t ctxlen, const uint8_t *sk);              \
    int set##_sign_hash(uint8_t *sig, const uint8_t *digest, pq_hash hash, const uint8_t *ctx,     \
                        size_t ctxlen, const uint8_t *sk, const uint8_t *rnd);                     \
    int set##_verify_hash(const uint8_t *sig, size_t siglen, const uint8_t *digest, pq_hash hash,  \
                          const uint8_t *ctx, size_t ctxlen, const uint8_t *pk);

MLDSA_DECLARE(mldsa44)
MLDSA_DECLARE(mldsa65)
MLDSA_DECLARE(mldsa87)

#ifdef __cplusplus
}
#endif

#endif
