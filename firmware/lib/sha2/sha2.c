/* <pqcore/sha2.h> */
#include <pqcore/fatal.h>
#include <pqcore/sha2.h>

#include "core_check.h"
#include "leave.h"
#include "sha2_core.h"

enum { STACK_BYTES = PQ_STACK_BYTES(768, 4096) };
enum { ABSORBING = 0x5EED41B5 }; /* which leftovers on a stack are unlikely to pass for */

/* The fractions of the square roots of the ninth to the sixteenth prime. SHA-224 has the low halves. */
static const uint32_t initial_224[8] = {
    0xc1059ed8, 0x367cd507, 0x3070dd17, 0xf70e5939, 0xffc00b31, 0x68581511, 0x64f98fa7, 0xbefa4fa4,
};
static const uint64_t initial_384[8] = {
    0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17, 0x152fecd8f70e5939,
    0x67332667ffc00b31, 0x8eb44a8768581511, 0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4,
};

typedef struct __attribute__((may_alias)) {
    union {
        pq_sha2_256 narrow;
        pq_sha2_512 wide;
    };
    uint32_t digest_bytes, phase;
} inside;

_Static_assert(sizeof(inside) <= sizeof(sha2_context), "a context must hold a hash");

/* The two have functions of their own, so that a program of sha2_256 alone links no SHA-512. */

static void narrow_at_once(uint8_t *out, size_t outlen, const uint8_t *in, size_t inlen,
                           const uint32_t *initial)
{
    pq_sha2_256 hash;
    check_core();
    pq_sha2_256_start(&hash, initial, 0);
    pq_sha2_256_absorb(&hash, in, inlen);
    pq_sha2_256_finish(&hash, out, outlen);
    pq_leave(0, &hash, sizeof hash, STACK_BYTES);
}

static void wide_at_once(uint8_t *out, size_t outlen, const uint8_t *in, size_t inlen,
                         const uint64_t *initial)
{
    pq_sha2_512 hash;
    check_core();
    pq_sha2_512_start(&hash, initial, 0);
    pq_sha2_512_absorb(&hash, in, inlen);
    pq_sha2_512_finish(&hash, out, outlen);
    pq_leave(0, &hash, sizeof hash, STACK_BYTES);
}

static inside *begun(sha2_context *context, uint32_t digest_bytes)
{
    inside *const hash = (inside *)context;
    check_core();
    hash->digest_bytes = digest_bytes, hash->phase = ABSORBING;
    return hash;
}

#define DEFINE_SHA2(bits, width, family, initial)                                                  \
    void sha2_##bits(uint8_t out[SHA2_##bits##_BYTES], const uint8_t *in, size_t inlen)            \
    {                                                                                              \
        width##_at_once(out, SHA2_##bits##_BYTES, in, inlen, initial);                             \
    }                                                                                              \
    void sha2_##bits##_init(sha2_context *context)                                                 \
    {                                                                                              \
        pq_sha2_##family##_start(&begun(context, SHA2_##bits##_BYTES)->width, initial, 0);         \
    }

DEFINE_SHA2(224, narrow, 256, initial_224)
DEFINE_SHA2(256, narrow, 256, pq_sha2_256_initial)
DEFINE_SHA2(384, wide, 512, initial_384)
DEFINE_SHA2(512, wide, 512, pq_sha2_512_initial)

static inside *running(sha2_context *context)
{
    if (((inside *)context)->phase != ABSORBING)
        pq_fatal("a hash context was used after it was finished, or before its init");
    return (inside *)context;
}

void sha2_absorb(sha2_context *context, const uint8_t *in, size_t inlen)
{
    inside *const hash = running(context);
    if (hash->digest_bytes <= SHA2_256_BYTES)
        pq_sha2_256_absorb(&hash->narrow, in, inlen);
    else
        pq_sha2_512_absorb(&hash->wide, in, inlen);
    pq_leave(0, NULL, 0, STACK_BYTES);
}

void sha2_finalize(sha2_context *context, uint8_t *out)
{
    inside *const hash = running(context);
    if (hash->digest_bytes <= SHA2_256_BYTES)
        pq_sha2_256_finish(&hash->narrow, out, hash->digest_bytes);
    else
        pq_sha2_512_finish(&hash->wide, out, hash->digest_bytes);
    pq_leave(0, context, sizeof *context, STACK_BYTES);
}
