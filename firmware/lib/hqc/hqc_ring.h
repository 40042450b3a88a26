/* Polynomials over GF(2) mod X^N - 1, and their three samplers. */
#include "hqc_copy.h"
#include "hqc_primitives.h"
#include "sponge.h"

enum {
    POLY_BYTES = (N + 7) / 8,
    LAST_WORD = N / 32,
    LAST_BITS = N % 32,
    BLOCKS = LAST_WORD / HQC_BLOCK_WORDS + 1,
    POLY_WORDS = BLOCKS * HQC_BLOCK_WORDS,
};

/* Bits N and up are zero. */
typedef uint32_t poly[POLY_WORDS];

/* What a product needs in software. A core with a unit for it seldom touches this. */
typedef struct {
    poly sparse;
    uint32_t product[2 * POLY_WORDS];
    uint32_t scratch[HQC_SCRATCH_WORDS(BLOCKS)];
} ring_space;

typedef struct {
    ring_space *space;
    int is_used;                /* `space` holds secrets */
    const uint32_t *positions;  /* of the sparse factor */
    size_t weight;
    int is_expanded;            /* that factor is in `space` too */
} ring;
_Static_assert(HQC_TABLE_WORDS(NOISE_WEIGHT) <= HQC_SCRATCH_WORDS(BLOCKS), "they share the space");

static void clear_top(poly f)
{
    f[LAST_WORD] &= (1u << LAST_BITS) - 1;
    for (int i = LAST_WORD + 1; i < POLY_WORDS; i++)
        f[i] = 0;
}

static void read_poly(poly f, const uint8_t *bytes)
{
    f[LAST_WORD] = 0;
    copy_long(f, bytes, POLY_BYTES);
    clear_top(f);
}

static void set_sparse_factor(ring *r, const uint32_t *positions, size_t weight)
{
    r->positions = positions, r->weight = weight, r->is_expanded = 0;
}

static void multiply_in_software(ring *r, poly out, const poly dense)
{
    ring_space *const space = r->space;
    if (!r->is_expanded) {
        pq_wipe(space->sparse, sizeof(poly));
        hqc_flip_bits(space->sparse, BLOCKS, r->positions, r->weight, space->scratch);
    }
    r->is_used = r->is_expanded = 1;
    hqc_multiply(space->product, dense, space->sparse, BLOCKS, space->scratch);
    const uint32_t *const low = space->product, *const high = low + LAST_WORD;
#pragma GCC unroll 4
    for (int i = 0; i <= LAST_WORD; i++)
        out[i] = low[i] ^ high[i] >> LAST_BITS ^ high[i + 1] << (32 - LAST_BITS);
}

/* out = dense x the sparse factor, with as many bits flipped unless `flips` is null. `out` may be
 * `dense`. Whether the unit is free depends on other callers, and on no secret. */
static void multiply(ring *r, poly out, const poly dense, const uint32_t *flips)
{
    if (!hqc_try_sparse_product(out, dense, r->positions, flips, r->weight, N)) {
        multiply_in_software(r, out, dense);
        if (flips)
            hqc_flip_bits(out, BLOCKS, flips, r->weight, r->space->scratch);
    }
    clear_top(out);
}

/* A unit that multiplies blocks may keep the last factors that it was given. */
static void wipe_ring(ring *r)
{
    if (r->is_used) {
        pq_wipe(r->space, sizeof *r->space);
        hqc_block_product(r->space->product, r->space->sparse, r->space->sparse);
    }
}

/* It ends the stream. */
static void sample_uniform(poly f, pq_sponge *stream)
{
    f[LAST_WORD] = 0;
    pq_sponge_squeeze(stream, (uint8_t *)f, POLY_BYTES);
    pq_sponge_end(stream);
    clear_top(f);
}

/* Negative if one of the four is `position`. No step waits for the one before it. */
PQ_INLINE uint32_t is_among_four(uint32_t position, const uint32_t *others)
{
    uint32_t a = others[0], b = others[1], c = others[2], d = others[3];
    __asm__("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
    a ^= position, b ^= position, c ^= position, d ^= position;
    __asm__("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
    a -= 1, b -= 1, c -= 1, d -= 1;
    __asm__("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
    return (a | b) | (c | d);
}

/* All ones if it is among them. */
PQ_INLINE uint32_t is_among(uint32_t position, const uint32_t *others, size_t count)
{
    uint32_t signs = 0;
    const uint32_t *const end = others + count, *const last_fours = end - count % 4;
    for (; others != last_fours; others += 4)
        signs |= is_among_four(position, others);
    for (; others != end; others++)
        signs |= (position ^ *others) - 1;
    return pq_mask_if_negative(signs);
}

/* Gives 1 if it keeps the candidate, which it puts after the positions that are `kept`. */
PQ_INLINE uint32_t offer_secret(uint32_t *positions, size_t kept, uint32_t candidate, pq_sponge *stream)
{
    enum { BETWEEN_POLLS = 40 }; /* so that an interrupt does not wait long, even at -O0 */
    const uint32_t too_large = pq_mask_if_negative((1 << 24) / N * N - 1 - candidate);
    uint32_t rest = candidate - N * (pq_high_product(candidate, UINT32_MAX / N) + 1);
    positions[kept] = rest += N & pq_mask_if_negative(rest);
    uint32_t repeats = 0;
    for (size_t at = 0; at < kept; at += BETWEEN_POLLS) {
        pq_sponge_poll(stream);
        const size_t count = kept - at < BETWEEN_POLLS ? kept - at : BETWEEN_POLLS;
        repeats |= is_among(rest, positions + at, count);
    }
    /* The specification lets the time show which candidates were kept. */
    return pq_public_sum(1, too_large | repeats);
}

static void sample_secret(uint32_t positions[SECRET_WEIGHT], pq_sponge *stream, poly spare)
{
    for (size_t kept = 0; kept < SECRET_WEIGHT;) {
        /* At least this many candidates are needed, of three bytes each. */
        const uint8_t *bytes = (uint8_t *)spare, *const end = bytes + 3 * (SECRET_WEIGHT - kept);
        pq_sponge_squeeze(stream, (uint8_t *)spare, (size_t)(end - bytes));
        for (; bytes != end; bytes += 3)
            kept += offer_secret(positions, kept, bytes[0] | bytes[1] << 8 | bytes[2] << 16, stream);
    }
}

/* Turns random words into distinct positions. */
static void sample_noise(uint32_t positions[NOISE_WEIGHT])
{
    for (uint32_t i = NOISE_WEIGHT; i--;) {
        const uint32_t position = i + pq_high_product(positions[i], N - i);
        const uint32_t repeats = is_among(position, positions + i + 1, NOISE_WEIGHT - 1 - i);
        positions[i] = pq_select(repeats, i, position);
    }
}
