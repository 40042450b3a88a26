/* Lab 6. It gives the right answers, and gives away the key. */
#include "toy.h"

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
        if (w > Q / 4 && w <= 3 * Q / 4)
            message |= 1u << i;
    }
    return message;
}

/* With the message's bits as a polynomial m: u = a m, and v = b m + m Q / 2. */
static void encrypt(struct ciphertext *c, uint32_t message, const struct key *key)
{
    for (int i = 0; i < N; i++) {
        c->u[i] = 0;
        c->v[i] = (message >> i & 1) * (Q / 2);
    }
    for (int j = 0; j < N; j++) {
        if (message >> j & 1) {
            for (int i = 0; i < N; i++) {
                c->u[i] = (c->u[i] + shifted(key->a, j, i)) % Q;
                c->v[i] = (c->v[i] + shifted(key->b, j, i)) % Q;
            }
        }
    }
}

static int equal(const struct ciphertext *c, const struct ciphertext *d)
{
    for (int i = 0; i < N; i++) {
        if (c->u[i] != d->u[i] || c->v[i] != d->v[i])
            return 0;
    }
    return 1;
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
    if (equal(c, &again))
        return hash(message, c);
    return hash(key->z, c);
}
