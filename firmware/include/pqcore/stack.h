/* The core's stack guard. */
#ifndef PQCORE_STACK_H
#define PQCORE_STACK_H

#include <stdint.h>

/* From now on, an instruction that would take sp from `limit` or above to below it traps, with
 * mcause 24. `limit` is the stack's lowest address, and is rounded up to a multiple of 16. NULL turns
 * the guard off. A task switch may call this, to guard the stack of the task that it resumes. */
static inline void pq_guard_stack(const void *limit)
{
    __asm__ volatile("csrw 0x7c0, %0" : : "r"((uintptr_t)limit + 15) : "memory");
}

/* In pqcore's own runtime, the limit of the stack that main began on. It rises as the heap grows, so
 * a switch back to that stack asks for it afresh. */
#ifdef __cplusplus
extern "C"
#endif
const void *pq_main_stack_limit(void);

#endif
