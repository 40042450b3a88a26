/* The message that ML-DSA and SLH-DSA sign: their M'. */
#ifndef PQCORE_MESSAGE_H
#define PQCORE_MESSAGE_H

#include <pqcore/prehash.h>

#include "bytes.h"

enum { MAX_CONTEXT_BYTES = 255 };

/* What `bytes` holds. Any other form is a pq_hash, and then it holds that hash's digest. */
enum { PURE = 0, WHOLE = -1, MU = -2 }; /* the message, all of M', or ML-DSA's hash of M' */

typedef struct {
    int form;
    const uint8_t *context;
    size_t context_length;
    const uint8_t *bytes;
    size_t length;
} message;

/* Zero for an unknown hash. */
static inline size_t digest_bytes_of(pq_hash hash)
{
    static const uint8_t bytes[] = {
        [PQ_SHA2_224] = 28, [PQ_SHA3_224] = 28, [PQ_SHA2_512_224] = 28,
        [PQ_SHA2_256] = 32, [PQ_SHA3_256] = 32, [PQ_SHA2_512_256] = 32, [PQ_SHAKE128] = 32,
        [PQ_SHA2_384] = 48, [PQ_SHA3_384] = 48,
        [PQ_SHA2_512] = 64, [PQ_SHA3_512] = 64, [PQ_SHAKE256] = 64,
    };
    return (uint32_t)hash < sizeof bytes ? bytes[hash] : 0;
}

/* Returns the status of a failure, or else fills `m`. */
static inline int prehashed(message *m, const uint8_t *digest, pq_hash hash, const uint8_t *context,
                            size_t context_length)
{
    *m = (message){hash, context, context_length, digest, digest_bytes_of(hash)};
    return m->length == 0 ? PQ_UNKNOWN_HASH : context_length > MAX_CONTEXT_BYTES;
}

/* In DER, the object identifier of NIST's hashes, up to its last number. */
#define NIST_HASH "\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02"

/* Gives M' to a hash, through its function `absorb`. */
#define ABSORB_MESSAGE(absorb, hash, m)                                                            \
    do {                                                                                           \
        const uint8_t header[3] = {m->form != PURE, (uint8_t)m->context_length, (uint8_t)m->form}; \
        if (m->form != WHOLE)                                                                      \
            absorb(hash, header, 2);                                                               \
        if (m->context_length)                                                                     \
            absorb(hash, m->context, m->context_length);                                           \
        if (m->form > PURE) {                                                                      \
            absorb(hash, (const uint8_t *)NIST_HASH, sizeof NIST_HASH - 1);                        \
            absorb(hash, header + 2, 1);                                                           \
        }                                                                                          \
        if (m->length)                                                                             \
            absorb(hash, m->bytes, m->length);                                                     \
    } while (0)

#endif
