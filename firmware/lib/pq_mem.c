/* What the library copies and fills with, outside pqcore's own runtime: see bytes.h. */
#include "by_words.h"

void *pq_memcpy(void *to, const void *from, size_t length)
{
    return copy_by_words(to, from, length);
}

void *pq_memset(void *to, int value, size_t length) { return fill_by_words(to, value, length); }
