/* What else C++ code needs at run time, under the names of the Itanium C++ ABI. */
#include <pqcore/fatal.h>
#include <pqcore/interrupts.h>

#include "../runtime/runtime.h"

REPLACEABLE void *__dso_handle;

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
