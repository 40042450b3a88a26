/* SHA-256 and SHA-512 under <pqcore/sha2.h> and SLH-DSA. Nothing here wipes: its callers do. */
#ifndef PQCORE_SHA2_CORE_H
#define PQCORE_SHA2_CORE_H

#include "bytes.h"

#define DECLARE_SHA2(bits, word)                                                                   \
    typedef struct {                                                                               \
        word state[8];                                                                             \
        uint64_t length; /* so far, in bytes */                                                    \
        uint8_t waiting[16 * sizeof(word)];                                                        \
    } pq_sha2_##bits;                                                                              \
    extern const word pq_sha2_##bits##_initial[8];                                                 \
    /* One block, as numbers. It may overwrite them. */                                            \
    void pq_sha2_##bits##_compress(word state[8], word block[16]);                                 \
    /* `state` is what the first `length` bytes, a whole number of blocks, have led to. */         \
    void pq_sha2_##bits##_start(pq_sha2_##bits *hash, const word state[8], size_t length);         \
    void pq_sha2_##bits##_absorb(pq_sha2_##bits *hash, const uint8_t *in, size_t length);          \
    void pq_sha2_##bits##_finish(pq_sha2_##bits *hash, uint8_t *out, size_t length);

DECLARE_SHA2(256, uint32_t)
DECLARE_SHA2(512, uint64_t)

#endif
