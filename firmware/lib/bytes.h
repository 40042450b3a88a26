/* All that the library takes from outside, and the wiping of secrets. */
#ifndef PQCORE_BYTES_H
#define PQCORE_BYTES_H

#include <stddef.h>
#include <stdint.h>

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

/* Zeroes an aligned whole number of words. No compiler drops it, as it may a last memset. */
void pq_wipe(void *words, size_t bytes);

#endif
