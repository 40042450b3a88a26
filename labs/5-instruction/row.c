#include <pqcore.h>

#include "row.h"

/* Steps 5 and 6: do this with gf16_madd. */
void add_scaled_row(uint32_t total[WORDS], const uint32_t row[WORDS], uint32_t scalar)
{
    for (int i = 0; i < WORDS; i++) {
        uint32_t multiple = row[i];
        for (int bit = 0; bit < 4; bit++) {
            total[i] ^= multiple & -(scalar >> bit & 1);
            uint32_t overflow = multiple >> 3 & 0x11111111;
            multiple = (multiple & 0x77777777) << 1 ^ overflow << 1 ^ overflow;
        }
    }
}
