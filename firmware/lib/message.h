/* The message that ML-DSA and SLH-DSA sign: their M'. */
#ifndef PQCORE_MESSAGE_H
#define PQCORE_MESSAGE_H

#include "sponge.h"

/* It is the first `header_length` of 0 and the context's length, then the context and the bytes. */
typedef struct {
    size_t header_length;
    const uint8_t *context;
    size_t context_length;
    const uint8_t *bytes;
    size_t length;
} message;

static inline void absorb_message(pq_sponge *sponge, const message *m)
{
    const uint8_t header[2] = {0, (uint8_t)m->context_length};
    pq_sponge_absorb(sponge, header, m->header_length);
    if (m->context_length)
        pq_sponge_absorb(sponge, m->context, m->context_length);
    if (m->length)
        pq_sponge_absorb(sponge, m->bytes, m->length);
}

#endif
