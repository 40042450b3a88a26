/* picolibc's realloc would clear the new bytes with interrupts held off, however many they are. */
#include <malloc.h>

#include "../runtime/runtime.h"

REPLACEABLE void *realloc(void *old, size_t bytes)
{
    size_t kept = old ? malloc_usable_size(old) : 0;
    if (old && bytes <= kept && bytes > kept / 2)
        return old;
    void *moved = bytes ? malloc(bytes) : NULL;
    if (!moved && bytes)
        return bytes <= kept ? old : NULL;
    memcpy(moved, old, bytes < kept ? bytes : kept);
    free(old);
    return moved;
}
