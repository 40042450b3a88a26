/* The Keccak sponge under SHA-3 and the schemes. Buffers may have any alignment.
 *
 * With the keccak unit, the state is in the unit from start or resume until pause or end. So only
 * one sponge may be running at a time. */
#ifndef PQCORE_SPONGE_H
#define PQCORE_SPONGE_H

#include "bytes.h"

enum { SHAKE128_RATE = 168, SHAKE256_RATE = 136, SHA3_256_RATE = 136, SHA3_512_RATE = 72 };
enum { SHA3_DOMAIN = 0x06, SHAKE_DOMAIN = 0x1F };

typedef struct {
    uint32_t words[50];
    uint32_t rate, position; /* in bytes */
    uint32_t unit_position;  /* with the unit: its own, while paused */
    uint32_t words_are_used; /* with the unit: whether there is anything to wipe */
} pq_sponge;

void pq_sponge_start(pq_sponge *sponge, size_t rate);
void pq_sponge_absorb(pq_sponge *sponge, const uint8_t *in, size_t length);
void pq_sponge_finish(pq_sponge *sponge, uint8_t domain); /* ends the input */
void pq_sponge_squeeze(pq_sponge *sponge, uint8_t *out, size_t length);

/* The next `rate` bytes, after a whole number of blocks. They last until the next call. */
const uint32_t *pq_sponge_block(pq_sponge *sponge);

void pq_sponge_pause(pq_sponge *sponge); /* so that another can run */
void pq_sponge_resume(pq_sponge *sponge);
void pq_sponge_end(pq_sponge *sponge); /* wipes it, and the unit */

#endif
