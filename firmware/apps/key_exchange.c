/* Alice and Bob agree on a key with ML-KEM-768, and Eve spoils a second attempt.
 *
 * The seeds are fixed, so that every run is the same. Real ones must be fresh and secret, and
 * pqcore has no source of randomness: bring one. */
#include "demo.h"
#include <pqcore/mlkem.h>

static uint8_t ek[MLKEM768_EK_BYTES], dk[MLKEM768_DK_BYTES], ciphertext[MLKEM768_CT_BYTES];

int main(void)
{
    uint8_t seed[64], message[32], alices[MLKEM768_SS_BYTES], bobs[MLKEM768_SS_BYTES];
    demo_seed(seed, sizeof seed, "Alice");
    demo_seed(message, sizeof message, "Bob");

    STEP("Alice makes a key pair", mlkem768_keygen(ek, dk, seed));
    STEP("Bob checks her public key", mlkem768_check_ek(ek));
    STEP("Bob encapsulates", mlkem768_encaps(ciphertext, bobs, ek, message));
    STEP("Alice decapsulates", mlkem768_decaps(alices, ciphertext, dk));
    show("Alice's key", alices, sizeof alices);
    show("Bob's key", bobs, sizeof bobs);
    if (memcmp(alices, bobs, sizeof bobs))
        return 1;

    /* Decapsulation does not fail: it gives a key that nobody else has. */
    ciphertext[0] ^= 1;
    STEP("Alice decapsulates Eve's copy", mlkem768_decaps(alices, ciphertext, dk));
    show("Alice's key", alices, sizeof alices);
    return memcmp(alices, bobs, sizeof bobs) == 0;
}
