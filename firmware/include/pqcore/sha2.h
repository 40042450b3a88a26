/* SHA-224, SHA-256, SHA-384 and SHA-512 (FIPS 180-4), in software on every core. Buffers may have any
 * alignment, and lengths are in bytes.
 *
 * Time depends on lengths and alignments alone. No call leaves a hash's state anywhere but in the
 * caller's context. A call on a context that is finished stops the program, through pq_fatal. */
#ifndef PQCORE_SHA2_H
#define PQCORE_SHA2_H

#include <stddef.h>
#include <stdint.h>

#define SHA2_224_BYTES 28
#define SHA2_256_BYTES 32
#define SHA2_384_BYTES 48
#define SHA2_512_BYTES 64

#ifdef __cplusplus
extern "C" {
#endif

/* In one call. The output may overlap the input. */
void sha2_224(uint8_t out[SHA2_224_BYTES], const uint8_t *in, size_t inlen);
void sha2_256(uint8_t out[SHA2_256_BYTES], const uint8_t *in, size_t inlen);
void sha2_384(uint8_t out[SHA2_384_BYTES], const uint8_t *in, size_t inlen);
void sha2_512(uint8_t out[SHA2_512_BYTES], const uint8_t *in, size_t inlen);

/* In pieces. Any number of contexts may be in use at once, and a copy goes on by itself. */
typedef struct {
    uint64_t opaque[27];
} sha2_context;

/* Init, absorb any number of times, and finalize, which writes the digest and wipes the context. */
void sha2_224_init(sha2_context *context);
void sha2_256_init(sha2_context *context);
void sha2_384_init(sha2_context *context);
void sha2_512_init(sha2_context *context);
void sha2_absorb(sha2_context *context, const uint8_t *in, size_t inlen);
void sha2_finalize(sha2_context *context, uint8_t *out);

#ifdef __cplusplus
}
#endif

#endif
