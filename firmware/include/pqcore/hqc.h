/* HQC key encapsulation, version 5.1. It is not yet a FIPS, so the names carry the version.
 *
 *     keygen      makes an encapsulation key ek from a seed, which is also the decapsulation key dk
 *     encaps      makes a ciphertext c and a shared secret k from ek, a message m and a salt
 *     decaps      recovers k. For a false ciphertext it gives an unrelated k, in the same time
 *
 * keygen_random and encaps_random draw the seed, m and the salt from your pq_randombytes.
 *
 * Each returns 0 for success. Buffers may have any alignment. An output may overlap an input, but a
 * call whose two outputs overlap fails, and zeroes both.
 *
 * The caller checks that a key or a ciphertext that it receives has exactly the length below, gives
 * only a fresh and random seed, m and salt, and destroys dk and k when they are no longer needed.
 */
#ifndef PQCORE_HQC_H
#define PQCORE_HQC_H

#include <pqcore/random.h>

#define HQC1_V51_EK_BYTES 2241
#define HQC1_V51_DK_BYTES 32
#define HQC1_V51_CT_BYTES 4433
#define HQC1_V51_SS_BYTES 32
#define HQC1_V51_M_BYTES 16

#define HQC3_V51_EK_BYTES 4514
#define HQC3_V51_DK_BYTES 32
#define HQC3_V51_CT_BYTES 8978
#define HQC3_V51_SS_BYTES 32
#define HQC3_V51_M_BYTES 24

#define HQC5_V51_EK_BYTES 7237
#define HQC5_V51_DK_BYTES 32
#define HQC5_V51_CT_BYTES 14421
#define HQC5_V51_SS_BYTES 32
#define HQC5_V51_M_BYTES 32

#ifdef __cplusplus
extern "C" {
#endif

int hqc1_v51_keygen_random(uint8_t *ek, uint8_t *dk);
int hqc1_v51_encaps_random(uint8_t *c, uint8_t *k, const uint8_t *ek);
int hqc1_v51_keygen(uint8_t *ek, uint8_t *dk, const uint8_t seed[32]);
int hqc1_v51_encaps(uint8_t *c, uint8_t *k, const uint8_t *ek, const uint8_t *m,
                    const uint8_t salt[16]);
int hqc1_v51_decaps(uint8_t *k, const uint8_t *c, const uint8_t *dk);

int hqc3_v51_keygen_random(uint8_t *ek, uint8_t *dk);
int hqc3_v51_encaps_random(uint8_t *c, uint8_t *k, const uint8_t *ek);
int hqc3_v51_keygen(uint8_t *ek, uint8_t *dk, const uint8_t seed[32]);
int hqc3_v51_encaps(uint8_t *c, uint8_t *k, const uint8_t *ek, const uint8_t *m,
                    const uint8_t salt[16]);
int hqc3_v51_decaps(uint8_t *k, const uint8_t *c, const uint8_t *dk);

int hqc5_v51_keygen_random(uint8_t *ek, uint8_t *dk);
int hqc5_v51_encaps_random(uint8_t *c, uint8_t *k, const uint8_t *ek);
int hqc5_v51_keygen(uint8_t *ek, uint8_t *dk, const uint8_t seed[32]);
int hqc5_v51_encaps(uint8_t *c, uint8_t *k, const uint8_t *ek, const uint8_t *m,
                    const uint8_t salt[16]);
int hqc5_v51_decaps(uint8_t *k, const uint8_t *c, const uint8_t *dk);

#ifdef __cplusplus
}
#endif

#endif
