/* K-PKE, the encryption inside ML-KEM (FIPS 203, section 5), for the includer's parameters.
 *
 * The matrix is sampled a row at a time, and keys and ciphertexts pass a polynomial at a time. */
#include "mlkem_primitives.h"
#include "sponge.h"

#define PRIMITIVE(name, parameter) PQ_JOIN(mlkem_, name, parameter)

enum {
    N = MLKEM_N,
    SEED_BYTES = 32,
    SEED_WORDS = SEED_BYTES / 4,
    POLY_BYTES = 12 * N / 8,
    VECTOR_BYTES = K * POLY_BYTES,
    U_BYTES = DU * N / 8, /* of each polynomial */
    V_BYTES = DV * N / 8,
};

typedef struct {
    /* Public when an operation ends, so not wiped. */
    _Alignas(4) int16_t row[K * N + MLKEM_SAMPLE_SLACK];
    uint32_t rho[SEED_WORDS];
    pq_sponge sponge; /* it wipes itself */

    struct {
        _Alignas(4) int16_t vector[K * N], product[N], noise[N];
        uint32_t bytes[POLY_BYTES / 4]; /* on their way to or from a polynomial */
        uint32_t message[SEED_WORDS]; /* or in key generation, z */
        uint32_t hashed[2 * SEED_WORDS]; /* by G: rho or the shared secret, then the noise's seed */
    } secret;
} workspace;

/* Encryption writes its result to `out`, or if that is null, compares it with `expected`. */
typedef struct {
    uint8_t *out;
    const uint8_t *expected;
    uint32_t difference;
} ciphertext;

/* The seed of the matrix is part of the public key, even where dk or G's output holds it. */
PQ_INLINE void set_rho(workspace *w, const void *rho)
{
    memcpy(w->rho, rho, SEED_BYTES);
    PQ_PUBLIC(w->rho, SEED_BYTES);
}

/* Row i of the matrix, or of its transpose. */
static void sample_row(workspace *w, uint32_t i, int transposed)
{
    for (uint32_t j = 0; j < K; j++)
        mlkem_sample_ntt(w->row + j * N, w->rho, transposed ? i | j << 8 : j | i << 8);
}

static void decode_row(workspace *w, const uint8_t *key)
{
    for (int i = 0; i < K; i++)
        mlkem_decode(w->row + i * N,
                     pq_readable(key + i * POLY_BYTES, POLY_BYTES, w->secret.bytes));
}

/* The same for a public key, into polynomials `stride` values apart. It is non-zero if the modulus
 * check of section 7.2 fails. */
static uint32_t decode_checked_row(int16_t *row, size_t stride, const uint8_t *ek, void *spare)
{
    uint32_t too_large = 0;
    for (int i = 0; i < K; i++, row += stride, ek += POLY_BYTES)
        too_large |= mlkem_decode_checked(row, pq_readable(ek, POLY_BYTES, spare));
    return too_large;
}

static void multiply_row(workspace *w)
{
    PRIMITIVE(dot, K)(w->secret.product, w->row, w->secret.vector);
}

static void sample_transformed_noise(workspace *w, int16_t *f, uint32_t nonce)
{
    mlkem_prf(w->secret.bytes, w->secret.hashed + SEED_WORDS, nonce, ETA1);
    PRIMITIVE(cbd, ETA1)(f, w->secret.bytes);
    mlkem_ntt(f);
}

static void sample_error(workspace *w, uint32_t nonce)
{
    mlkem_prf(w->secret.bytes, w->secret.hashed + SEED_WORDS, nonce, ETA2);
    PRIMITIVE(cbd, ETA2)(w->secret.noise, w->secret.bytes);
}

/* Algorithm 13, from rho and sigma in `hashed`. */
static void pke_keygen(workspace *w, uint8_t *ek, uint8_t *dk)
{
    set_rho(w, w->secret.hashed);
    for (int i = 0; i < K; i++, dk += POLY_BYTES) {
        int16_t *s = w->secret.vector + i * N;
        sample_transformed_noise(w, s, i);
        void *out = pq_writable(dk, w->secret.bytes);
        mlkem_encode(out, s);
        pq_deliver(dk, out, POLY_BYTES);
    }
    for (int i = 0; i < K; i++, ek += POLY_BYTES) {
        sample_row(w, i, 0);
        multiply_row(w);
        sample_transformed_noise(w, w->secret.noise, K + i);
        void *out = pq_writable(ek, w->secret.bytes);
        mlkem_encode_sum(out, w->secret.product, w->secret.noise);
        pq_deliver(ek, out, POLY_BYTES);
    }
    memcpy(ek, w->rho, SEED_BYTES);
}

/* Compresses `product` + `noise` into the `length` bytes of c from `at`. */
static void emit(workspace *w, ciphertext *c, size_t at, size_t length,
                 void compress(void *, const int16_t *, const int16_t *))
{
    void *out = c->out ? pq_writable(c->out + at, w->secret.bytes) : w->secret.bytes;
    compress(out, w->secret.product, w->secret.noise);
    if (c->out) {
        pq_deliver(c->out + at, out, length);
    } else {
        const void *expected = pq_readable(c->expected + at, length, w->row);
        c->difference |= mlkem_difference(out, expected, length);
    }
}

/* Algorithm 14, of `message`, with r in the second half of `hashed`, and the public key in `row` and
 * `rho`. v comes first, since the matrix then takes the key's place in `row`. */
static void pke_encrypt(workspace *w, ciphertext *c)
{
    for (int i = 0; i < K; i++)
        sample_transformed_noise(w, w->secret.vector + i * N, i);

    sample_error(w, 2 * K);
    mlkem_decompress1(w->secret.product, w->secret.message);
    mlkem_sum(w->secret.noise, w->secret.noise, w->secret.product);
    multiply_row(w);
    mlkem_intt(w->secret.product);
    emit(w, c, K * U_BYTES, V_BYTES, PRIMITIVE(compress, DV));

    for (int i = 0; i < K; i++) {
        sample_row(w, i, 1);
        multiply_row(w);
        mlkem_intt(w->secret.product);
        sample_error(w, K + i);
        emit(w, c, i * U_BYTES, U_BYTES, PRIMITIVE(compress, DU));
    }
}

/* Algorithm 15, into `message`. It leaves the secret key in `row`, for the public key to overwrite. */
static void pke_decrypt(workspace *w, const uint8_t *c, const uint8_t *dk)
{
    for (int i = 0; i < K; i++, c += U_BYTES) {
        int16_t *u = w->secret.vector + i * N;
        PRIMITIVE(decompress, DU)(u, pq_readable(c, U_BYTES, w->secret.bytes));
        mlkem_ntt(u);
    }
    decode_row(w, dk);
    multiply_row(w);
    mlkem_intt(w->secret.product);
    PRIMITIVE(decompress, DV)(w->secret.noise, pq_readable(c, V_BYTES, w->secret.bytes));
    mlkem_compress1(w->secret.message, w->secret.product, w->secret.noise);
}
