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

/* Zeroes an aligned whole number of words. No compiler drops it, as it may a last memset. */
void pq_wipe(void *words, size_t bytes);

#endif
