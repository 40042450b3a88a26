/* C++'s new and delete, under the names of the Itanium C++ ABI. The other forms call the two plain
 * ones, which a program may replace. */
#include <pqcore/fatal.h>

#include "../runtime/runtime.h"

/* With no exception to throw, and callers that never look for NULL, `new` has to stop. */
static void *allocate(size_t bytes)
{
    void *memory = malloc(bytes ? bytes : 1);
    if (!memory)
        pq_fatal("operator new: the heap is full");
    return memory;
}

REPLACEABLE void *_Znwj(size_t bytes) __attribute__((alias("allocate")));
REPLACEABLE void _ZdlPv(void *memory) { free(memory); }

/* new[] and delete[] */
REPLACEABLE void *_Znaj(size_t bytes) { return _Znwj(bytes); }
REPLACEABLE void _ZdaPv(void *memory) { _ZdlPv(memory); }

/* These two are also given the size, which they ignore. */
REPLACEABLE void _ZdlPvj(void *memory) { _ZdlPv(memory); }
REPLACEABLE void _ZdaPvj(void *memory) { _ZdaPv(memory); }

/* new (std::nothrow), and its array form */
REPLACEABLE void *_ZnwjRKSt9nothrow_t(size_t bytes)
{
    void *(*volatile linked)(size_t) = _Znwj;
    return linked == allocate ? malloc(bytes ? bytes : 1) : linked(bytes);
}
REPLACEABLE void *_ZnajRKSt9nothrow_t(size_t bytes) { return _ZnwjRKSt9nothrow_t(bytes); }
