/* The heap grows up from the program's data, towards the stack, and takes the stack guard with it. */
#include <errno.h>
#include <pqcore/interrupts.h>
#include <pqcore/stack.h>

#include "../runtime/runtime.h"

extern char __stack_limit[], __stack_top[];
static char *heap_end = __stack_limit;
static uint32_t core_has_guard;

/* On another maker's core, such as QEMU's, reading the guard traps. */
static void look_for_guard(void)
{
    uint32_t found = 0, vector, scratch;
    __asm__ volatile("la %1, 1f; csrrw %1, mtvec, %1; csrr %2, %3; li %0, 1; 1: csrw mtvec, %1"
                     : "+r"(found), "=&r"(vector), "=&r"(scratch)
                     : "i"(PQ_CSR_STACK_LIMIT));
    core_has_guard = found;
}
BEFORE_CONSTRUCTORS(look_for_guard);

static uintptr_t guard(void)
{
    uintptr_t limit;
    __asm__ volatile("csrr %0, %1" : "=r"(limit) : "i"(PQ_CSR_STACK_LIMIT));
    return limit;
}

static uintptr_t guard_above(const char *end)
{
    return ((uintptr_t)end + PQ_STACK_LIMIT_ALIGNMENT - 1) & -(uintptr_t)PQ_STACK_LIMIT_ALIGNMENT;
}

const void *pq_main_stack_limit(void)
{
    return (const void *)guard_above(heap_end);
}

/* A task with a stack of its own cannot see how deep the main stack is, so it leaves that half. */
static uintptr_t ceiling(void)
{
    uintptr_t sp = (uintptr_t)__builtin_frame_address(0), bottom = (uintptr_t)__stack_limit;
    if (sp >= (uintptr_t)heap_end)
        return sp - PQ_LEAST_STACK;
    return bottom + ((uintptr_t)__stack_top - bottom) / 2;
}

REPLACEABLE void *sbrk(ptrdiff_t bytes)
{
    uint32_t state = pq_hold_interrupts();
    char *start = heap_end;
    uintptr_t end = (uintptr_t)start, limit = ceiling();
    if (bytes < 0 || end > limit || (size_t)bytes > limit - end) {
        errno = ENOMEM;
        start = (char *)-1;
    } else {
        heap_end += bytes;
        /* A task's own guard stays where it is. */
        if (core_has_guard && guard() == guard_above(start))
            pq_guard_stack(pq_main_stack_limit());
    }
    pq_release_interrupts(state);
    return start;
}
