/* The matrix A of ExpandA: algorithm 32 of FIPS 204. The fast form expands whole rows before it
 * multiplies. The small form streams A: it expands an entry, multiplies by it, and forgets it. */
#ifndef PQCORE_MLDSA_MATRIX_H
#define PQCORE_MLDSA_MATRIX_H

#include "mldsa_set.h"

PQ_INLINE void expand_entry(poly a, const pq_word *rho, uint32_t row, uint32_t column)
{
    mldsa_sample_uniform(a, rho, row << 8 | column);
}

/* Entries `first` to `last` - 1 of a row. */
static void expand_row(poly *a, const pq_word *rho, uint32_t row, uint32_t first, uint32_t last)
{
    for (uint32_t column = first; column < last; column++)
        expand_entry(*a++, rho, row, column);
}

/* Adds a row of A v to w. The row streams through `entry`. */
static void add_row(poly w, poly entry, const pq_word *rho, uint32_t row, poly *v)
{
    for (uint32_t column = 0; column < L; column++) {
        expand_entry(entry, rho, row, column);
        mldsa_pointwise_add(w, entry, v[column]);
    }
}

/* An entry's coefficients are below 2^23, so four fit in three words: the fourth is spread over the
 * top bytes of the others. */
typedef uint32_t packed_entry[N / 4 * 3];

static void pack_entry(uint32_t *out, const int32_t *a)
{
#pragma GCC unroll 2
    for (const int32_t *const end = a + N; a != end; a += 4, out += 3) {
        const uint32_t fourth = (uint32_t)a[3];
        out[0] = (uint32_t)a[0] | fourth << 24;
        out[1] = (uint32_t)a[1] | fourth >> 8 << 24;
        out[2] = (uint32_t)a[2] | fourth >> 16 << 24;
    }
}

static void unpack_entry(int32_t *a, const uint32_t *in)
{
    const uint32_t mask = (1 << 24) - 1;
#pragma GCC unroll 4
    for (const int32_t *const end = a + N; a != end; a += 4, in += 3) {
        const uint32_t first = in[0], second = in[1], third = in[2];
        a[0] = (int32_t)(first & mask);
        a[1] = (int32_t)(second & mask);
        a[2] = (int32_t)(third & mask);
        a[3] = (int32_t)(first >> 24 | second >> 24 << 8 | third >> 24 << 16);
    }
}

#endif
