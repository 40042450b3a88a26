/* SLH-DSA's hashes from SHA-2: section 11.2 of FIPS 205. F and PRF are always SHA-256. The others,
 * which are called LONG here, are SHA-512 above n = 16. All state is on the stack, which is wiped. */
#include "message.h"

#define EXPORTED(name) PQ_JOIN(slhdsa_sha2_, SET, _##name)
#define FOR_N(name) hash_##name /* with the arguments that slhdsa_hash.h gives them */
#define WOTS(name) wots_##name

#if N == 16
#define LONG_BITS 256
#else
#define LONG_BITS 512
#endif
#define LONG(name) PQ_JOIN(pq_sha2_, LONG_BITS, name)

enum { STACK_BYTES = PQ_STACK_BYTES(2048, 4864) };
enum { LONG_BYTES = LONG_BITS / 8, LONG_BLOCK_BYTES = 2 * LONG_BYTES, SHORT_ADDRESS_BYTES = 22 };

/* No unit holds any state, so interrupts stay on. */
PQ_INLINE void begin_hashes(workspace *w) { w->hold = 0; }

PQ_INLINE void end_hashes(workspace *w) { (void)w; }

/* Starts a hash with a block of these n bytes and then zeros, all xored with `mask`. */
static void start_long(LONG() *hash, const uint8_t *bytes, uint8_t mask)
{
    uint8_t block[LONG_BLOCK_BYTES];
    for (int i = 0; i < LONG_BLOCK_BYTES; i++)
        block[i] = (i < N ? bytes[i] : 0) ^ mask;
    LONG(_start)(hash, LONG(_initial), 0);
    LONG(_absorb)(hash, block, sizeof block);
}

static void set_seed(workspace *w, const void *seed)
{
    prefix *const p = &w->leaf;
    uint32_t block[16];
    memcpy(&p->seed, seed, N);
    for (int i = 0; i < 16; i++)
        block[i] = i < WORDS ? big_endian(p->seed.words[i]) : 0;
    memcpy(p->seeded_256, pq_sha2_256_initial, sizeof p->seeded_256);
    pq_sha2_256_compress(p->seeded_256, block);
    if (N > 16) {
        LONG() hash;
        start_long(&hash, seed, 0);
        memcpy(p->seeded_512, hash.state, sizeof p->seeded_512);
    }
}

/* The address, compressed to 22 bytes, as big-endian numbers. The last has its low half free. */
static void shorten(uint32_t out[6], const prefix *p)
{
    uint32_t a[ADDRESS_WORDS];
    for (int i = 0; i < ADDRESS_WORDS; i++)
        a[i] = big_endian(p->address[i]);
    out[0] = a[LAYER] << 24 | a[TREE_HIGH] >> 8;
    out[1] = a[TREE_HIGH] << 24 | a[TREE_LOW] >> 8;
    out[2] = a[TREE_LOW] << 24 | a[TYPE] << 16 | a[KEY_PAIR] >> 16;
    out[3] = a[KEY_PAIR] << 16 | a[CHAIN] >> 16;
    out[4] = a[CHAIN] << 16 | a[HASH] >> 16;
    out[5] = a[HASH] << 16;
}

/* F or PRF of the value in `state`, which it replaces. Either is one block after the seed's. */
static void step(uint32_t state[8], const prefix *p, const uint32_t address[6], uint32_t type_change,
                 uint32_t hash_change)
{
    uint32_t block[16];
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++)
        block[i] = i < 6 ? address[i] : 0;
    block[2] ^= type_change << 16;
    block[5] ^= hash_change << 16;
#pragma GCC unroll 8
    for (int i = 0; i < WORDS; i++) {
        block[5 + i] |= state[i] >> 16;
        block[6 + i] = state[i] << 16;
    }
    block[5 + WORDS] |= 0x8000;
    block[15] = 8 * (64 + SHORT_ADDRESS_BYTES + N);
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        state[i] = p->seeded_256[i];
    pq_sha2_256_compress(state, block);
}

static void walk(pq_word *out, const prefix *p, const pq_word *in, int is_secret, uint32_t first,
                 uint32_t end)
{
    uint32_t address[6], state[8];
    shorten(address, p);
    for (int i = 0; i < WORDS; i++)
        state[i] = big_endian(in[i]);
    if (is_secret)
        step(state, p, address, TO_PRF, 0);
    for (; first < end; first++)
        step(state, p, address, 0, first);
    for (int i = 0; i < WORDS; i++)
        out[i] = big_endian(state[i]);
}

/* H and T */
static void hash_values(void *out, const prefix *p, const void *values, size_t count)
{
    LONG() hash;
    uint32_t address[6];
    shorten(address, p);
    for (int i = 0; i < 6; i++)
        address[i] = big_endian(address[i]);
    LONG(_start)(&hash, p->PQ_JOIN(seeded_, LONG_BITS, ), LONG_BLOCK_BYTES);
    LONG(_absorb)(&hash, (const uint8_t *)address, SHORT_ADDRESS_BYTES);
    LONG(_absorb)(&hash, values, count * N);
    LONG(_finish)(&hash, out, N);
}

#define hash_node(out, p, two, hold) hash_values(out, (const prefix *)(p), two, 2)
#define hash_chain(out, p, in, first, end, hold) walk(out, (const prefix *)(p), in, 0, first, end)
#define hash_secret(out, p, seed, end, hold) walk(out, (const prefix *)(p), seed, 1, 0, end)

PQ_INLINE void hash_ends(workspace *w, value *out, size_t count)
{
    hash_values(out, &w->leaf, w->ends, count);
}

/* Every chain of a WOTS+ key: from its secret to its digit, or else from its digit to its end. */
static void walk_chains(pq_word *out, const void *given, const pq_word *in, const uint8_t *digits,
                        int from_secret)
{
    prefix p;
    memcpy(&p, given, sizeof p);
    for (uint32_t i = 0; i < CHAINS; i++, out += WORDS) {
        set(&p, CHAIN, i);
        if (from_secret)
            walk(out, &p, in, 1, 0, digits[i]);
        else
            walk(out, &p, in + i * WORDS, 0, digits[i], LAST_STEP);
    }
}

#define wots_start(values, p, seed, digits) walk_chains(values, p, seed, digits, 1)
#define wots_finish(ends, p, values, digits) walk_chains(ends, p, values, digits, 0)

/* PRF_msg is HMAC. */
static void make_randomiser(workspace *w, uint8_t *r, const uint8_t *key, const uint8_t *rnd,
                            const message *m)
{
    LONG() hash;
    uint8_t inner[LONG_BYTES];
    (void)w;
    start_long(&hash, key, 0x36);
    LONG(_absorb)(&hash, rnd, N);
    ABSORB_MESSAGE(LONG(_absorb), &hash, m);
    LONG(_finish)(&hash, inner, sizeof inner);
    start_long(&hash, key, 0x5C);
    LONG(_absorb)(&hash, inner, sizeof inner);
    LONG(_finish)(&hash, r, N);
}

/* H_msg is MGF1 of R, PK.seed and a hash of the message. */
static void make_digest(workspace *w, uint8_t *out, size_t outlen, const uint8_t *r,
                        const uint8_t *pk, const message *m)
{
    LONG() hash;
    uint8_t seed[2 * N + LONG_BYTES + 4]; /* it ends with a big-endian counter */
    (void)w;
    memset(seed, 0, sizeof seed);
    memcpy(seed, r, N);
    memcpy(seed + N, pk, N);
    LONG(_start)(&hash, LONG(_initial), 0);
    LONG(_absorb)(&hash, r, N);
    LONG(_absorb)(&hash, pk, 2 * N);
    ABSORB_MESSAGE(LONG(_absorb), &hash, m);
    LONG(_finish)(&hash, seed + 2 * N, LONG_BYTES);
    for (size_t at = 0; at < outlen; at += LONG_BYTES, seed[sizeof seed - 1]++) {
        LONG(_start)(&hash, LONG(_initial), 0);
        LONG(_absorb)(&hash, seed, sizeof seed);
        LONG(_finish)(&hash, out + at, outlen - at < LONG_BYTES ? outlen - at : LONG_BYTES);
    }
}
