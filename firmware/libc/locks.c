/* picolibc locks its heap. Here a lock holds interrupts off, which
 * also keeps other tasks out. */
#include <pqcore/interrupts.h>
#include <sys/lock.h>

#include "../runtime/runtime.h"

struct __lock {
    uint32_t depth, state;
};

REPLACEABLE struct __lock __lock___libc_recursive_mutex;

REPLACEABLE void __retarget_lock_acquire_recursive(struct __lock *lock)
{
    uint32_t state = pq_hold_interrupts();
    if (lock->depth++ == 0)
        lock->state = state;
}

REPLACEABLE void __retarget_lock_release_recursive(struct __lock *lock)
{
    if (--lock->depth == 0)
        pq_release_interrupts(lock->state);
}
