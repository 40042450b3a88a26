/* The hashes whose digest HashML-DSA and HashSLH-DSA can sign.
 *
 * The caller makes the digest, and gives all its bytes. For a signature as strong as its parameter
 * set, the digest shall have at least 256, 384 or 512 bits, for security categories up to 2, 3 and 5
 * (FIPS 204, section 5.4; FIPS 205, section 10.2). A weaker hash is accepted, as NIST's tests need. */
#ifndef PQCORE_PREHASH_H
#define PQCORE_PREHASH_H

/* Each is the last number of that hash's object identifier. */
typedef enum {
    PQ_SHA2_256 = 1,
    PQ_SHA2_384,
    PQ_SHA2_512,
    PQ_SHA2_224,
    PQ_SHA2_512_224,
    PQ_SHA2_512_256,
    PQ_SHA3_224,
    PQ_SHA3_256,
    PQ_SHA3_384,
    PQ_SHA3_512,
    PQ_SHAKE128, /* with 32 bytes of output */
    PQ_SHAKE256  /* with 64 */
} pq_hash;

/* What signing and verification return for any other value. Their other failures return 1. */
#define PQ_UNKNOWN_HASH 2

#endif
