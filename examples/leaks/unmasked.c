/* Adds a secret key to a public word. The number of bits that change shows the key. */
#include <pqcore.h>

uint32_t key = 0, plain = 0x000000FF, result;

int main(void)
{
    PQ_SECRET(&key, sizeof key);
    PQ_TRACE_START();
    result = plain ^ key;
    PQ_TRACE_STOP();
    return 0;
}
