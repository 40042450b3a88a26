/* For `pqcore leak`: marks the secret parts of a key, and decapsulates with that key. The values
 * do not matter, because the check asks only which results depend on the marked bytes. */
#include <pqcore.h>

#include "toy.h"

int main(void)
{
    static struct key key;
    static struct ciphertext c = {.u = {0, 1}}; /* forged, so that z is used */
    PQ_SECRET(key.s, sizeof key.s);
    PQ_SECRET(&key.z, sizeof key.z);
    decapsulate(&c, &key);
    return 0;
}
