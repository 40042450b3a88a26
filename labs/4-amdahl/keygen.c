/* One ML-KEM-768 key pair, always from the same seed, so that runs can be compared. */
#include <pqcore/mlkem.h>

int main(void)
{
    static uint8_t ek[MLKEM768_EK_BYTES], dk[MLKEM768_DK_BYTES], seed[64];
    return mlkem768_keygen(ek, dk, seed);
}
