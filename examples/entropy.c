/* Randomness for simulation: the host sends it to the UART. A device needs a generator of its own. */
#include <pqcore/random.h>
#include <stdio.h>

int pq_randombytes(uint8_t *out, size_t bytes)
{
    for (int byte; bytes--; *out++ = (uint8_t)byte)
        if ((byte = getchar()) == EOF)
            return -1;
    return 0;
}
