/* Adds the codewords of two bytes to `words`, and decodes the sum. */
#include "hqc_primitives.h"

void check_reed_muller(uint32_t *words, uint8_t *decoded, const uint8_t *bytes, size_t copies)
{
    hqc_reed_muller_add(words, bytes, 2, copies);
    hqc_reed_muller_decode(decoded, words, 2, copies);
}
