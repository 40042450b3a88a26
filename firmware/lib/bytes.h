/* All that the library takes from outside, and the wiping of secrets. */
#ifndef PQCORE_BYTES_H
#define PQCORE_BYTES_H

#include <pqcore/marks.h>
#include <stddef.h>
#include <stdint.h>

/* Only pqcore's own runtime defines this macro. Another C library may move single bytes, which would
 * slow ML-KEM's key generation by a quarter, so there the library uses pq_mem.c. */
#ifndef PQ_CORE_IS_CHECKED
#define memcpy pq_memcpy
#define memset pq_memset
#endif

void *memcpy(void *to, const void *from, size_t length);
void *memset(void *to, int value, size_t length);

#define PQ_INLINE static inline __attribute__((always_inline))

/* Joins three names, after any macros among them are replaced. */
#define PQ_JOIN(a, b, c) PQ_JOIN_NOW(a, b, c)
#define PQ_JOIN_NOW(a, b, c) a##b##c

/* A word of a buffer that was declared as something else. */
typedef uint32_t __attribute__((may_alias)) pq_word;

static inline int pq_is_aligned(const void *pointer) { return (uintptr_t)pointer % 4 == 0; }

/* Primitives move whole words, so a caller's unaligned bytes go through `spare`. */

PQ_INLINE const void *pq_readable(const uint8_t *in, size_t length, void *spare)
{
    return pq_is_aligned(in) ? in : memcpy(spare, in, length);
}

PQ_INLINE void *pq_writable(uint8_t *out, void *spare) { return pq_is_aligned(out) ? out : spare; }

PQ_INLINE void pq_deliver(uint8_t *out, const void *written, size_t length)
{
    if (written != out)
        memcpy(out, written, length);
}

PQ_INLINE int pq_overlap(const void *a, size_t a_bytes, const void *b, size_t b_bytes)
{
    return (uintptr_t)a - (uintptr_t)b < b_bytes || (uintptr_t)b - (uintptr_t)a < a_bytes;
}

/* Returns a failure's status, after zeroing its two outputs. */
PQ_INLINE int pq_fail(void *a, size_t a_bytes, void *b, size_t b_bytes)
{
    memset(a, 0, a_bytes);
    memset(b, 0, b_bytes);
    return 1;
}

/* Zeroes an aligned whole number of words. No compiler drops it, as it may a last memset. */
void pq_wipe(void *words, size_t bytes);

#endif
