/* Signs a message with ML-DSA-65, verifies it, and then verifies a forgery.
 *
 * The seeds are fixed, so that every run is the same. Real ones must be fresh and secret, and
 * pqcore has no source of randomness: bring one. */
#include "demo.h"
#include <pqcore/mldsa.h>

static uint8_t pk[MLDSA65_PK_BYTES], sk[MLDSA65_SK_BYTES], signature[MLDSA65_SIG_BYTES];
static uint8_t message[] = "Pay Bob 10 euros";
static const uint8_t context[] = "payments";

#define TEXT(array) array, sizeof array - 1

int main(void)
{
    uint8_t seed[32], hedge[32];
    demo_seed(seed, sizeof seed, "key");
    demo_seed(hedge, sizeof hedge, "hedge");

    STEP("Make a key pair", mldsa65_keygen(pk, sk, seed));
    STEP("Sign", mldsa65_sign(signature, TEXT(message), TEXT(context), sk, hedge));
    show("The signature begins", signature, 32);
    STEP("Verify", mldsa65_verify(signature, sizeof signature, TEXT(message), TEXT(context), pk));

    message[8] = '9';
    int refused = mldsa65_verify(signature, sizeof signature, TEXT(message), TEXT(context), pk);
    printf("\"%s\" is %s\r\n", (const char *)message, refused ? "refused" : "ACCEPTED");
    return !refused;
}
