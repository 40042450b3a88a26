/* ML-KEM, the key-encapsulation mechanism of FIPS 203.
 *
 *     keygen      makes an encapsulation key ek and a decapsulation key dk from seed = d || z
 *     encaps      makes a ciphertext c and a shared secret k from ek and 32 bytes m
 *     decaps      recovers k. For a false ciphertext it gives an unrelated k, and still returns 0
 *     check_ek    the modulus check of section 7.2, which encaps makes too
 *     check_dk    the hash check of section 7.3, which decaps makes too
 *
 * keygen_random and encaps_random draw the seed and m from your pq_randombytes. They are the
 * standard's ML-KEM.KeyGen and ML-KEM.Encaps; it means the other two for tests, or for keeping a seed.
 * decaps_prechecked is decaps without that hash, for a key from keygen or one that passed check_dk.
 *
 * Each returns 0 for success or valid, and a failed call zeroes its outputs. Buffers may have any
 * alignment. An output may overlap an input, but a call whose two outputs overlap fails.
 *
 * The standard leaves these to the caller:
 *
 *   - A key and a ciphertext shall have exactly the lengths below. Check each one that you receive,
 *     since no function can (the type checks of sections 7.2 and 7.3).
 *   - `seed` and `m` shall be fresh from an approved generator, as <pqcore/random.h> says (3.3).
 *   - dk, a seed and k shall be kept secret, and destroyed when no longer needed. Keys that are
 *     derived from k shall be derived in an approved way, as in NIST SP 800-108 (3.3).
 */
#ifndef PQCORE_MLKEM_H
#define PQCORE_MLKEM_H

#include <pqcore/random.h>

#define MLKEM512_EK_BYTES 800
#define MLKEM512_DK_BYTES 1632
#define MLKEM512_CT_BYTES 768
#define MLKEM512_SS_BYTES 32

#define MLKEM768_EK_BYTES 1184
#define MLKEM768_DK_BYTES 2400
#define MLKEM768_CT_BYTES 1088
#define MLKEM768_SS_BYTES 32

#define MLKEM1024_EK_BYTES 1568
#define MLKEM1024_DK_BYTES 3168
#define MLKEM1024_CT_BYTES 1568
#define MLKEM1024_SS_BYTES 32

#ifdef __cplusplus
extern "C" {
#endif

int mlkem512_keygen_random(uint8_t *ek, uint8_t *dk);
int mlkem512_encaps_random(uint8_t *c, uint8_t *k, const uint8_t *ek);
int mlkem512_keygen(uint8_t *ek, uint8_t *dk, const uint8_t seed[64]);
int mlkem512_encaps(uint8_t *c, uint8_t *k, const uint8_t *ek, const uint8_t m[32]);
int mlkem512_decaps(uint8_t *k, const uint8_t *c, const uint8_t *dk);
int mlkem512_decaps_prechecked(uint8_t *k, const uint8_t *c, const uint8_t *dk);
int mlkem512_check_ek(const uint8_t *ek);
int mlkem512_check_dk(const uint8_t *dk);

int mlkem768_keygen_random(uint8_t *ek, uint8_t *dk);
int mlkem768_encaps_random(uint8_t *c, uint8_t *k, const uint8_t *ek);
int mlkem768_keygen(uint8_t *ek, uint8_t *dk, const uint8_t seed[64]);
int mlkem768_encaps(uint8_t *c, uint8_t *k, const uint8_t *ek, const uint8_t m[32]);
int mlkem768_decaps(uint8_t *k, const uint8_t *c, const uint8_t *dk);
int mlkem768_decaps_prechecked(uint8_t *k, const uint8_t *c, const uint8_t *dk);
int mlkem768_check_ek(const uint8_t *ek);
int mlkem768_check_dk(const uint8_t *dk);

int mlkem1024_keygen_random(uint8_t *ek, uint8_t *dk);
int mlkem1024_encaps_random(uint8_t *c, uint8_t *k, const uint8_t *ek);
int mlkem1024_keygen(uint8_t *ek, uint8_t *dk, const uint8_t seed[64]);
int mlkem1024_encaps(uint8_t *c, uint8_t *k, const uint8_t *ek, const uint8_t m[32]);
int mlkem1024_decaps(uint8_t *k, const uint8_t *c, const uint8_t *dk);
int mlkem1024_decaps_prechecked(uint8_t *k, const uint8_t *c, const uint8_t *dk);
int mlkem1024_check_ek(const uint8_t *ek);
int mlkem1024_check_dk(const uint8_t *dk);

#ifdef __cplusplus
}
#endif

#endif
