/* What SHA-256 and SHA-512 share. The includer gives BITS, `word`, K, and the four mixing functions.
 * Section numbers are those of FIPS 180-4. */
#define NAMED(name) PQ_JOIN(pq_sha2_, BITS, name)

enum { BLOCK_BYTES = 16 * sizeof(word), ROUNDS = sizeof K / sizeof *K };

/* Round `first` + i of section 6.2.2. Its callers rotate the names in place of the values. */
#define ROUND(i, a, b, c, d, e, f, g, h)                                                           \
    if (first >= 16)                                                                               \
        w[AT(i)] += SMALL_SIGMA1(w[AT(i + 14)]) + w[AT(i + 9)] + SMALL_SIGMA0(w[AT(i + 1)]);       \
    h += BIG_SIGMA1(e) + (g ^ (e & (f ^ g))) + K[first + i] + w[AT(i)];                            \
    d += h;                                                                                        \
    h += BIG_SIGMA0(a) + (b ^ ((a ^ b) & (b ^ c)));

#define EIGHT_ROUNDS(i)                                                                            \
    ROUND(i + 0, a, b, c, d, e, f, g, h) ROUND(i + 1, h, a, b, c, d, e, f, g)                      \
    ROUND(i + 2, g, h, a, b, c, d, e, f) ROUND(i + 3, f, g, h, a, b, c, d, e)                      \
    ROUND(i + 4, e, f, g, h, a, b, c, d) ROUND(i + 5, d, e, f, g, h, a, b, c)                      \
    ROUND(i + 6, c, d, e, f, g, h, a, b) ROUND(i + 7, b, c, d, e, f, g, h, a)

#define AT(i) ((i) % 16) /* the schedule keeps only its last 16 words */

#if BITS != 256 || !defined __riscv /* pq_sha2_256_compress.S is faster */
void NAMED(_compress)(word state[8], word w[16])
{
    word a = state[0], b = state[1], c = state[2], d = state[3];
    word e = state[4], f = state[5], g = state[6], h = state[7];
    for (uint32_t first = 0; first < ROUNDS; first += 16) {
        EIGHT_ROUNDS(0)
        EIGHT_ROUNDS(8)
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}
#endif

static void take_block(NAMED() *hash, const uint8_t *in)
{
    word block[16];
    for (int i = 0; i < 16; i++) {
        word number = 0;
#pragma GCC unroll 8
        for (size_t byte = 0; byte < sizeof(word); byte++)
            number = number << 8 | *in++;
        block[i] = number;
    }
    NAMED(_compress)(hash->state, block);
}

void NAMED(_start)(NAMED() *hash, const word state[8], size_t length)
{
    memcpy(hash->state, state, sizeof hash->state);
    hash->length = length;
}

void NAMED(_absorb)(NAMED() *hash, const uint8_t *in, size_t length)
{
    while (length) {
        const size_t used = (size_t)hash->length % BLOCK_BYTES, room = BLOCK_BYTES - used;
        const size_t part = length < room ? length : room;
        if (part < BLOCK_BYTES)
            memcpy(hash->waiting + used, in, part);
        if (part == room)
            take_block(hash, used ? hash->waiting : in);
        in += part, length -= part, hash->length += part;
    }
}

/* The padding of section 5.1 ends with the length in bits, which takes two words. */
void NAMED(_finish)(NAMED() *hash, uint8_t *out, size_t length)
{
    size_t used = (size_t)hash->length % BLOCK_BYTES;
    hash->waiting[used++] = 0x80;
    memset(hash->waiting + used, 0, BLOCK_BYTES - used);
    if (used > BLOCK_BYTES - 2 * sizeof(word)) {
        take_block(hash, hash->waiting);
        memset(hash->waiting, 0, BLOCK_BYTES);
    }
    uint64_t bits = 8 * hash->length;
    for (int i = BLOCK_BYTES - 1; i >= BLOCK_BYTES - 8; i--, bits >>= 8)
        hash->waiting[i] = (uint8_t)bits;
    take_block(hash, hash->waiting);

    word number = 0;
    for (size_t i = 0; i < length; i++, number <<= 8) {
        if (i % sizeof(word) == 0)
            number = hash->state[i / sizeof(word)];
        out[i] = (uint8_t)(number >> (8 * sizeof(word) - 8));
    }
}
