/* Lab 6. No branch and no address depends on a secret. */
#include "toy.h"

/* All ones if the bit is 1. The compiler must not learn that, or it may bring the branch back. */
static uint32_t mask_of(uint32_t bit)
{
    uint32_t mask = -bit;
    __asm__("" : "+r"(mask));
    return mask;
}

/* Coefficient i of f x^shift. What passes x^N comes round with its sign changed. */
static uint32_t shifted(const uint32_t f[N], int shift, int i)
{
    return i >= shift ? f[i - shift] : Q - f[N + i - shift];
}

/* Bit i of the message is 1 if coefficient i of v - u s is nearer to Q / 2 than to 0. */
static uint32_t decrypt(const struct ciphertext *c, const uint32_t s[N])
{
    uint32_t message = 0;
    for (int i = 0; i < N; i++) {
        uint32_t w = c->v[i];
        for (int j = 0; j < N; j++)
            w += (Q - s[j]) * shifted(c->u, j, i);
        w %= Q;
        message |= mask_of(((Q / 4 - w) & (w - 3 * Q / 4 - 1)) >> 31) & 1u << i;
    }
    return message;
}

/* With the message's bits as a polynomial m: u = a m, and v = b m + m Q / 2. */
static void encrypt(struct ciphertext *c, uint32_t message, const struct key *key)
{
    for (int i = 0; i < N; i++) {
        c->u[i] = 0;
        c->v[i] = mask_of(message >> i & 1) & Q / 2;
    }
    for (int j = 0; j < N; j++) {
        uint32_t chosen = mask_of(message >> j & 1);
        for (int i = 0; i < N; i++) {
            c->u[i] = (c->u[i] + (shifted(key->a, j, i) & chosen)) % Q;
            c->v[i] = (c->v[i] + (shifted(key->b, j, i) & chosen)) % Q;
        }
    }
}

static uint32_t mask_if_different(const struct ciphertext *c, const struct ciphertext *d)
{
    uint32_t difference = 0;
    for (int i = 0; i < N; i++)
        difference |= (c->u[i] ^ d->u[i]) | (c->v[i] ^ d->v[i]);
    return mask_of((difference | -difference) >> 31);
}

static uint32_t hash(uint32_t secret, const struct ciphertext *c)
{
    for (int i = 0; i < N; i++)
        secret = (secret ^ c->u[i] ^ c->v[i] << 16) * 0x01000193;
    return secret;
}

uint32_t decapsulate(const struct ciphertext *c, const struct key *key)
{
    struct ciphertext again;
    uint32_t message = decrypt(c, key->s);
    encrypt(&again, message, key);
    return hash(message ^ ((message ^ key->z) & mask_if_different(c, &again)), c);
}
