/* pqcore run hamming.c --extension hamming.py */
#include <pqcore.h>

int main(void)
{
    printf("0xFF00 and 0x0FF0 differ in %u bits\n", (unsigned)hamming(0xFF00, 0x0FF0));
    return 0;
}
