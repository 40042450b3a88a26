/* A toy in the shape of ML-KEM. It is far too small and too simple to protect anything. */
#include <stdint.h>

#define N 16
#define Q 3329

/* Polynomials are mod x^N + 1, and their coefficients are in [0, Q). */
struct key {
    uint32_t a[N], b[N]; /* public: b = a s + a little noise */
    uint32_t s[N];       /* secret: each is 0, 1 or Q - 1 */
    uint32_t z;          /* secret: it takes the message's place when a ciphertext is forged */
};

struct ciphertext {
    uint32_t u[N], v[N];
};

/* Gives the shared key. */
uint32_t decapsulate(const struct ciphertext *c, const struct key *key);
