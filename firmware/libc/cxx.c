/* What C++ code needs at run time, under the names of the Itanium C++ ABI. */
#include <pqcore/fatal.h>
#include <pqcore/interrupts.h>

#include "../runtime/runtime.h"

#define ALSO(original) REPLACEABLE __attribute__((alias(original)))

REPLACEABLE void *__dso_handle;

/* With no exception to throw, and callers that never look for NULL, `new` has to stop. */
static void *allocate(size_t bytes)
{
    void *memory = malloc(bytes ? bytes : 1);
    if (!memory)
        pq_fatal("operator new: the heap is full");
    return memory;
}

static void release(void *memory)
{
    free(memory);
}

ALSO("allocate") void *_Znwj(size_t bytes); /* new */
ALSO("allocate") void *_Znaj(size_t bytes); /* new[] */
ALSO("release") void _ZdlPv(void *memory);  /* delete */
ALSO("release") void _ZdaPv(void *memory);  /* delete[] */
ALSO("release") void _ZdlPvj(void *memory); /* the same two, which are also given the size */
ALSO("release") void _ZdaPvj(void *memory);

REPLACEABLE void __cxa_pure_virtual(void)
{
    pq_fatal("a pure virtual function was called");
}

/* A function's static object is made with interrupts off, so no handler sees it half made. */
struct guard {
    uint32_t is_made, state;
};

REPLACEABLE int __cxa_guard_acquire(struct guard *guard)
{
    uint32_t state = pq_hold_interrupts();
    if (guard->is_made) {
        pq_release_interrupts(state);
        return 0;
    }
    guard->state = state;
    return 1;
}

REPLACEABLE void __cxa_guard_release(struct guard *guard)
{
    guard->is_made = 1;
    pq_release_interrupts(guard->state);
}
