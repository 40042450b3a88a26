/* One butterfly, from C.      pqcore run hello.c */
#include <pqcore.h>

int main(void)
{
    uint32_t a = 1, b = 2;
    pq_ct_btrfly_kyb(&a, &b, 17); /* a + 17 b and a - 17 b, mod 3329 */
    printf("Hello from pqcore: %u and %u\n", (unsigned)a, (unsigned)b);
    return 0;
}
