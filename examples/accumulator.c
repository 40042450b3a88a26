/* pqcore run accumulator.c --extension accumulator.py */
#include <pqcore.h>

int main(void)
{
    for (uint32_t i = 1; i <= 3000; i++)
        acc_add(i, i);
    uint64_t sum = (uint64_t)acc_take(1) << 32 | acc_take(0);
    printf("The squares up to 3000 sum to %llu\n", (unsigned long long)sum);
    return 0;
}
