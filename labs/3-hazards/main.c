/* Calls each function once, so that `pqcore trace --function` can show it. */
#include <pqcore.h>

typedef void function(uint32_t *f, uint32_t z);

function waiting, reordered, paired, loads, products, chain, loop, butterflies, scale;
void two_layers(uint32_t f[8], uint32_t z1, uint32_t z2, uint32_t z3);

int main(void)
{
    static uint32_t f[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    waiting(f, 17);
    reordered(f, 17);
    paired(f, 17);
    loads(f, 17);
    products(f, 17);
    chain(f, 17);
    loop(f, 17);
    two_layers(f, 17, 18, 19);
    butterflies(f, 17);
    scale(f, 17);
    return 0;
}
