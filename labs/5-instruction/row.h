#include <stdint.h>

#define WORDS 32 /* of eight elements each */

/* total += scalar * row, in GF(16). Only the scalar's low four bits count. */
void add_scaled_row(uint32_t total[WORDS], const uint32_t row[WORDS], uint32_t scalar);
