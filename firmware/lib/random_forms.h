/* The functions that draw their own randomness. They are in objects of their own, so that a program
 * which calls none of them need not define pq_randombytes.
 *
 * pqcore makes such an object for each parameter set. It defines SET, as in mlkem768, and
 * SET_IN_CAPITALS, and then uses the macro of that set's scheme. */
#include <pqcore/hqc.h>
#include <pqcore/mldsa.h>
#include <pqcore/mlkem.h>
#include <pqcore/slhdsa.h>

#include "leave.h"

#define OF_SET(name) PQ_JOIN(SET, _, name)
#define BYTES(name) PQ_JOIN(SET_IN_CAPITALS, _##name, _BYTES)

enum { GENERATOR_STACK_BYTES = 512 }; /* so much of what pq_randombytes leaves is wiped too */

/* A function's body. `call` uses `drawn`, and `failed` runs in its place if there is no randomness. */
#define WITH_RANDOM(count, call, failed)                                                           \
    uint32_t words[(count) / 4];                                                                   \
    uint8_t *const drawn = (uint8_t *)words;                                                       \
    int status = pq_randombytes(drawn, sizeof words);                                              \
    PQ_MASK(words, sizeof words); /* they are secret, and new in every call */                     \
    if (status == 0)                                                                               \
        status = call;                                                                             \
    else                                                                                           \
        (void)(failed);                                                                            \
    return pq_leave(status, words, sizeof words, GENERATOR_STACK_BYTES);

#define KEYGEN(seed_bytes, public_bytes, secret_bytes)                                             \
    int OF_SET(keygen_random)(uint8_t *public_key, uint8_t *secret_key)                            \
    {                                                                                              \
        WITH_RANDOM(seed_bytes, OF_SET(keygen)(public_key, secret_key, drawn),                     \
                    pq_fail(public_key, public_bytes, secret_key, secret_bytes))                   \
    }

#define ENCAPS(random_bytes, ...)                                                                  \
    int OF_SET(encaps_random)(uint8_t *c, uint8_t *k, const uint8_t *ek)                           \
    {                                                                                              \
        WITH_RANDOM(random_bytes, OF_SET(encaps)(c, k, ek, __VA_ARGS__),                           \
                    pq_fail(c, BYTES(CT), k, BYTES(SS)))                                           \
    }

#define SIGN(random_bytes)                                                                         \
    int OF_SET(sign_random)(uint8_t *sig, const uint8_t *m, size_t mlen, const uint8_t *ctx,       \
                            size_t ctxlen, const uint8_t *sk)                                      \
    {                                                                                              \
        WITH_RANDOM(random_bytes, OF_SET(sign)(sig, m, mlen, ctx, ctxlen, sk, drawn), 0)           \
    }                                                                                              \
    int OF_SET(sign_hash_random)(uint8_t *sig, const uint8_t *digest, pq_hash hash,                \
                                 const uint8_t *ctx, size_t ctxlen, const uint8_t *sk)             \
    {                                                                                              \
        WITH_RANDOM(random_bytes, OF_SET(sign_hash)(sig, digest, hash, ctx, ctxlen, sk, drawn), 0) \
    }

#define MLKEM_RANDOM_FORMS KEYGEN(64, BYTES(EK), BYTES(DK)) ENCAPS(32, drawn)
#define HQC_RANDOM_FORMS KEYGEN(32, BYTES(EK), BYTES(DK)) ENCAPS(BYTES(M) + 16, drawn, drawn + BYTES(M))
#define SLHDSA_RANDOM_FORMS KEYGEN(BYTES(SEED), BYTES(PK), BYTES(SK)) SIGN(BYTES(RND))
#define MLDSA_RANDOM_FORMS                                                                         \
    KEYGEN(MLDSA_SEED_BYTES, BYTES(PK), BYTES(SK))                                                 \
    SIGN(MLDSA_RND_BYTES)                                                                          \
    int OF_SET(sign_mu_random)(uint8_t *sig, const uint8_t mu[64], const uint8_t *sk)              \
    {                                                                                              \
        WITH_RANDOM(MLDSA_RND_BYTES, OF_SET(sign_mu)(sig, mu, sk, drawn), 0)                       \
    }
