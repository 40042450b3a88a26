/* Times add_scaled_row, and checks one word of its result. */
#include <pqcore.h>

#include "row.h"

int main(void)
{
    static uint32_t total[WORDS], row[WORDS] = {0xFEDCBA98};
    uint32_t start = pq_cycles();
    add_scaled_row(total, row, 2);
    printf("%u cycles\n", (unsigned)(pq_cycles() - start));
    printf("x times 0xfedcba98 is 0x%x, and should be 0xdf9b5713\n", (unsigned)total[0]);
    return total[0] != 0xDF9B5713;
}
