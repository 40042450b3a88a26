/* A boot stage that accepts an image only if its maker has signed it with ML-DSA-65.
 *
 * The stream is the image's length in four bytes, lowest first, then the image, then the signature
 * of both. Here it comes from the UART. Only one piece of it is in RAM at a time. */
#include <pqcore.h>
#include <pqcore/mldsa.h>

#include "public_key.h" /* sign.py makes it */

#define MAX_IMAGE_BYTES (16 << 20)
#define CONTEXT "boot image" /* so that nothing else that the key signs can pass for an image */

static _Alignas(4) uint8_t piece[4096], signature[MLDSA65_SIG_BYTES];
_Static_assert(sizeof PUBLIC_KEY == MLDSA65_PK_BYTES, "the key is not one of ML-DSA-65");

static void refuse(const char *reason)
{
    printf("refused: %s\n", reason);
    exit(1);
}

static void receive(uint8_t *bytes, size_t count)
{
    while (count--) {
        int byte = getchar();
        if (byte == EOF)
            refuse("the stream ends too soon");
        *bytes++ = (uint8_t)byte;
    }
}

int main(void)
{
    mldsa_mu_context message;
    if (mldsa65_mu_init(&message, PUBLIC_KEY, (const uint8_t *)CONTEXT, strlen(CONTEXT)))
        refuse("the context is too long");

    uint32_t length;
    receive((uint8_t *)&length, sizeof length);
    if (length > MAX_IMAGE_BYTES)
        refuse("the image is too large");
    mldsa_mu_update(&message, (const uint8_t *)&length, sizeof length);

    uint32_t hashing = 0;
    for (uint32_t left = length, count; left; left -= count) {
        count = left < sizeof piece ? left : sizeof piece;
        receive(piece, count);
        uint32_t start = pq_cycles();
        mldsa_mu_update(&message, piece, count);
        hashing += pq_cycles() - start;
        /* A real stage writes this very piece to a spare slot of its flash. It must not fetch the
         * image a second time, since that copy could be another. */
    }

    uint8_t mu[MLDSA_MU_BYTES];
    receive(signature, sizeof signature);
    uint32_t start = pq_cycles();
    mldsa_mu_final(&message, mu);
    if (mldsa65_verify_mu(signature, sizeof signature, mu, PUBLIC_KEY))
        refuse("the signature does not match");
    uint32_t verifying = pq_cycles() - start;

    /* Only now would it mark that slot as good, and jump to it. */
    printf("accepted %lu bytes: %lu cycles to hash, %lu to verify\n", (unsigned long)length,
           (unsigned long)hashing, (unsigned long)verifying);
    return 0;
}
