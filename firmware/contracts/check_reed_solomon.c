/* Encodes a message, adds the errors, and decodes that. */
#include "hqc_primitives.h"

void check_reed_solomon(uint8_t *codeword, uint8_t *decoded, const uint8_t *message,
                        const hqc_symbols *generator, const uint8_t *errors, size_t length,
                        size_t correctable)
{
    uint8_t received[96];
    hqc_reed_solomon_encode(codeword, message, length, correctable, generator);
    for (size_t i = 0; i < 2 * correctable + length; i++)
        received[i] = codeword[i] ^ errors[i];
    hqc_reed_solomon_decode(decoded, received, length, correctable);
}
