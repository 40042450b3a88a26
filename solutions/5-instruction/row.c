#include <pqcore.h>

#include "row.h"

#define AT_ONCE 4 /* so that no load is used at once, and there are fewer branches */

void add_scaled_row(uint32_t total[WORDS], const uint32_t row[WORDS], uint32_t scalar)
{
    for (const uint32_t *end = row + WORDS; row != end; row += AT_ONCE, total += AT_ONCE) {
        uint32_t r0 = row[0], r1 = row[1], r2 = row[2], r3 = row[3];
        uint32_t t0 = total[0], t1 = total[1], t2 = total[2], t3 = total[3];
        total[0] = gf16_madd(r0, scalar, t0);
        total[1] = gf16_madd(r1, scalar, t1);
        total[2] = gf16_madd(r2, scalar, t2);
        total[3] = gf16_madd(r3, scalar, t3);
    }
}
