/* Where the functions whose names end in _random get their randomness. */
#ifndef PQCORE_RANDOM_H
#define PQCORE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* You define this, and there is no default. It fills `out`, and returns 0; or it returns another
 * value, which the library's function then returns too, without making a key or a signature.
 *
 * The bytes shall come from an approved random bit generator (NIST SP 800-90), whose security strength
 * is at least that of the parameter set: 128, 192 or 256 bits. It is called once in each operation,
 * with interrupts as the caller had them, so it must be as safe under interrupts as you need. */
int pq_randombytes(uint8_t *out, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
