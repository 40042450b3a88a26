/* SLH-DSA signatures (FIPS 205), with SHAKE or SHA-2. Every function returns 0 for success or valid.
 *
 * Buffers may have any alignment. A context has at most 255 bytes. A message or context of length 0
 * may be NULL. An output may overlap an input, but keygen fails if pk overlaps sk, and zeroes both.
 *
 * The standard leaves these to the caller (sections 3.1 and 3.2):
 *
 *   - A key shall have exactly the length below. Check one that you receive, since no function
 *     can. Verification checks the signature's length itself.
 *   - `seed`, which is SK.seed || SK.prf || PK.seed, shall be fresh from an approved generator, as
 *     <pqcore/random.h> says. `rnd` should be fresh too; NULL gives a deterministic signature.
 *   - A seed and a secret key shall be destroyed when no longer needed.
 *   - A key pair shall serve only for SLH-DSA signatures, and for at most 2^64 of them. A verifier
 *     shall have assurance of whose a public key is, and that its owner has the secret key.
 */
#ifndef PQCORE_SLHDSA_H
#define PQCORE_SLHDSA_H

#include <pqcore/prehash.h>
#include <pqcore/random.h>

#define SLHDSA_MAX_CONTEXT_BYTES 255

#define SLHDSA_SHAKE_128S_SEED_BYTES 48
#define SLHDSA_SHAKE_128S_RND_BYTES 16
#define SLHDSA_SHAKE_128S_PK_BYTES 32
#define SLHDSA_SHAKE_128S_SK_BYTES 64
#define SLHDSA_SHAKE_128S_SIG_BYTES 7856

#define SLHDSA_SHAKE_128F_SEED_BYTES 48
#define SLHDSA_SHAKE_128F_RND_BYTES 16
#define SLHDSA_SHAKE_128F_PK_BYTES 32
#define SLHDSA_SHAKE_128F_SK_BYTES 64
#define SLHDSA_SHAKE_128F_SIG_BYTES 17088

#define SLHDSA_SHAKE_192S_SEED_BYTES 72
#define SLHDSA_SHAKE_192S_RND_BYTES 24
#define SLHDSA_SHAKE_192S_PK_BYTES 48
#define SLHDSA_SHAKE_192S_SK_BYTES 96
#define SLHDSA_SHAKE_192S_SIG_BYTES 16224

#define SLHDSA_SHAKE_192F_SEED_BYTES 72
#define SLHDSA_SHAKE_192F_RND_BYTES 24
#define SLHDSA_SHAKE_192F_PK_BYTES 48
#define SLHDSA_SHAKE_192F_SK_BYTES 96
#define SLHDSA_SHAKE_192F_SIG_BYTES 35664

#define SLHDSA_SHAKE_256S_SEED_BYTES 96
#define SLHDSA_SHAKE_256S_RND_BYTES 32
#define SLHDSA_SHAKE_256S_PK_BYTES 64
#define SLHDSA_SHAKE_256S_SK_BYTES 128
#define SLHDSA_SHAKE_256S_SIG_BYTES 29792

#define SLHDSA_SHAKE_256F_SEED_BYTES 96
#define SLHDSA_SHAKE_256F_RND_BYTES 32
#define SLHDSA_SHAKE_256F_PK_BYTES 64
#define SLHDSA_SHAKE_256F_SK_BYTES 128
#define SLHDSA_SHAKE_256F_SIG_BYTES 49856

/* The SHA-2 sets have the same sizes. */
#define SLHDSA_SHA2_128S_SEED_BYTES SLHDSA_SHAKE_128S_SEED_BYTES
#define SLHDSA_SHA2_128S_RND_BYTES SLHDSA_SHAKE_128S_RND_BYTES
#define SLHDSA_SHA2_128S_PK_BYTES SLHDSA_SHAKE_128S_PK_BYTES
#define SLHDSA_SHA2_128S_SK_BYTES SLHDSA_SHAKE_128S_SK_BYTES
#define SLHDSA_SHA2_128S_SIG_BYTES SLHDSA_SHAKE_128S_SIG_BYTES

#define SLHDSA_SHA2_128F_SEED_BYTES SLHDSA_SHAKE_128F_SEED_BYTES
#define SLHDSA_SHA2_128F_RND_BYTES SLHDSA_SHAKE_128F_RND_BYTES
#define SLHDSA_SHA2_128F_PK_BYTES SLHDSA_SHAKE_128F_PK_BYTES
#define SLHDSA_SHA2_128F_SK_BYTES SLHDSA_SHAKE_128F_SK_BYTES
#define SLHDSA_SHA2_128F_SIG_BYTES SLHDSA_SHAKE_128F_SIG_BYTES

#define SLHDSA_SHA2_192S_SEED_BYTES SLHDSA_SHAKE_192S_SEED_BYTES
#define SLHDSA_SHA2_192S_RND_BYTES SLHDSA_SHAKE_192S_RND_BYTES
#define SLHDSA_SHA2_192S_PK_BYTES SLHDSA_SHAKE_192S_PK_BYTES
#define SLHDSA_SHA2_192S_SK_BYTES SLHDSA_SHAKE_192S_SK_BYTES
#define SLHDSA_SHA2_192S_SIG_BYTES SLHDSA_SHAKE_192S_SIG_BYTES

#define SLHDSA_SHA2_192F_SEED_BYTES SLHDSA_SHAKE_192F_SEED_BYTES
#define SLHDSA_SHA2_192F_RND_BYTES SLHDSA_SHAKE_192F_RND_BYTES
#define SLHDSA_SHA2_192F_PK_BYTES SLHDSA_SHAKE_192F_PK_BYTES
#define SLHDSA_SHA2_192F_SK_BYTES SLHDSA_SHAKE_192F_SK_BYTES
#define SLHDSA_SHA2_192F_SIG_BYTES SLHDSA_SHAKE_192F_SIG_BYTES

#define SLHDSA_SHA2_256S_SEED_BYTES SLHDSA_SHAKE_256S_SEED_BYTES
#define SLHDSA_SHA2_256S_RND_BYTES SLHDSA_SHAKE_256S_RND_BYTES
#define SLHDSA_SHA2_256S_PK_BYTES SLHDSA_SHAKE_256S_PK_BYTES
#define SLHDSA_SHA2_256S_SK_BYTES SLHDSA_SHAKE_256S_SK_BYTES
#define SLHDSA_SHA2_256S_SIG_BYTES SLHDSA_SHAKE_256S_SIG_BYTES

#define SLHDSA_SHA2_256F_SEED_BYTES SLHDSA_SHAKE_256F_SEED_BYTES
#define SLHDSA_SHA2_256F_RND_BYTES SLHDSA_SHAKE_256F_RND_BYTES
#define SLHDSA_SHA2_256F_PK_BYTES SLHDSA_SHAKE_256F_PK_BYTES
#define SLHDSA_SHA2_256F_SK_BYTES SLHDSA_SHAKE_256F_SK_BYTES
#define SLHDSA_SHA2_256F_SIG_BYTES SLHDSA_SHAKE_256F_SIG_BYTES

#ifdef __cplusplus
extern "C" {
#endif

/* Each parameter set has these, as in slhdsa_sha2_128f_verify. Those that end in _random call your
 * pq_randombytes, and the others take the randomness as an argument. The _hash ones are HashSLH-DSA. */
#define SLHDSA_DECLARE(set, seed_bytes)                                                            \
    int set##_keygen_random(uint8_t *pk, uint8_t *sk);                                             \
    int set##_keygen(uint8_t *pk, uint8_t *sk, const uint8_t seed[seed_bytes]);                    \
                                                                                                   \
    int set##_sign_random(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *ctx,         \
                          size_t ctxlen, const uint8_t *sk);                                       \
    int set##_sign(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *ctx, size_t ctxlen, \
                   const uint8_t *sk, const uint8_t *rnd);                                         \
    int set##_verify(const uint8_t *sig, size_t siglen, const uint8_t *m, size_t mlen,             \
                     const uint8_t *ctx, size_t ctxlen, const uint8_t *pk);                        \
                                                                                                   \
    int set##_sign_hash_random(uint8_t *sig, const uint8_t *digest, pq_hash hash,                  \
                               const uint8_t *ctx, size_t ctxlen, const uint8_t *sk);              \
    int set##_sign_hash(uint8_t *sig, const uint8_t *digest, pq_hash hash, const uint8_t *ctx,     \
                        size_t ctxlen, const uint8_t *sk, const uint8_t *rnd);                     \
    int set##_verify_hash(const uint8_t *sig, size_t siglen, const uint8_t *digest, pq_hash hash,  \
                          const uint8_t *ctx, size_t ctxlen, const uint8_t *pk);

SLHDSA_DECLARE(slhdsa_shake_128s, SLHDSA_SHAKE_128S_SEED_BYTES)
SLHDSA_DECLARE(slhdsa_shake_128f, SLHDSA_SHAKE_128F_SEED_BYTES)
SLHDSA_DECLARE(slhdsa_shake_192s, SLHDSA_SHAKE_192S_SEED_BYTES)
SLHDSA_DECLARE(slhdsa_shake_192f, SLHDSA_SHAKE_192F_SEED_BYTES)
SLHDSA_DECLARE(slhdsa_shake_256s, SLHDSA_SHAKE_256S_SEED_BYTES)
SLHDSA_DECLARE(slhdsa_shake_256f, SLHDSA_SHAKE_256F_SEED_BYTES)
SLHDSA_DECLARE(slhdsa_sha2_128s, SLHDSA_SHA2_128S_SEED_BYTES)
SLHDSA_DECLARE(slhdsa_sha2_128f, SLHDSA_SHA2_128F_SEED_BYTES)
SLHDSA_DECLARE(slhdsa_sha2_192s, SLHDSA_SHA2_192S_SEED_BYTES)
SLHDSA_DECLARE(slhdsa_sha2_192f, SLHDSA_SHA2_192F_SEED_BYTES)
SLHDSA_DECLARE(slhdsa_sha2_256s, SLHDSA_SHA2_256S_SEED_BYTES)
SLHDSA_DECLARE(slhdsa_sha2_256f, SLHDSA_SHA2_256F_SEED_BYTES)

#ifdef __cplusplus
}
#endif

#endif
