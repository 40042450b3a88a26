/* Reads a key, then ciphertexts until its input ends, and prints the cycles that each takes. */
#include <pqcore.h>

#include "toy.h"

static int receive(void *into, size_t size)
{
    for (uint8_t *byte = into; size--; byte++) {
        int next = getchar();
        if (next == EOF)
            return 0;
        *byte = next;
    }
    return 1;
}

int main(void)
{
    struct key key;
    struct ciphertext c;
    receive(&key, sizeof key);
    while (receive(&c, sizeof c)) {
        uint32_t start = pq_cycles();
        decapsulate(&c, &key);
        printf("%u\n", (unsigned)(pq_cycles() - start));
    }
    return 0;
}
