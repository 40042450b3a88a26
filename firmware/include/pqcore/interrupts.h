/* Keeping interrupts away from a unit's state, in C and in assembly.
 *
 * A handler or a task switch saves the integer registers, but nothing that a unit holds. So code
 * that leaves state in a unit between instructions holds interrupts off for that long. Holds nest,
 * and are harmless where interrupts are off already. */
#ifndef PQCORE_INTERRUPTS_H
#define PQCORE_INTERRUPTS_H

#ifdef PQ_HOOKS
#include PQ_HOOKS
#else
#include <pqcore/hooks.h>
#endif
#include <pqcore/host.h>

/* An interrupt pushes the registers, and so a function's secrets, below that function's sp. The
 * library wipes this many bytes there. All 31 registers take 124. */
#define PQ_INTERRUPT_FRAME_BYTES 256

/* Non-zero if a release would let an interrupt in. This is cheaper than a release and a new hold,
 * so a long stretch asks now and then, and saves its unit's state only if it must. A host may have
 * no way to tell, so there the answer is always yes, unless its hooks include a better one. */
#if defined PQ_HOOK_IS_WAITING
#elif PQ_ON_HOST
#define PQ_HOOK_IS_WAITING(answer, scratch) li answer, 1
#else
#define PQ_HOOK_IS_WAITING(answer, scratch) \
    csrr answer, mip; csrr scratch, mie; and answer, answer, scratch
#endif

#ifdef __ASSEMBLER__

/* `state` is a register, which must keep its value until the release. */
.macro pq_hold_interrupts state:req
    PQ_HOOK_HOLD(\state)
.endm

.macro pq_release_interrupts state:req
    PQ_HOOK_RELEASE(\state)
.endm

.macro pq_interrupt_is_waiting answer:req, scratch:req
    PQ_HOOK_IS_WAITING(\answer, \scratch)
.endm

#else

#include <stdint.h>

#define PQ_QUOTED(...) #__VA_ARGS__
#define PQ_AS_TEXT(...) PQ_QUOTED(__VA_ARGS__)

/* Returns what the matching release needs. */
__attribute__((always_inline)) static inline uint32_t pq_hold_interrupts(void)
{
    uint32_t state;
    __asm__ volatile(PQ_AS_TEXT(PQ_HOOK_HOLD(%0)) : "=r"(state) : : "memory");
    return state;
}

__attribute__((always_inline)) static inline void pq_release_interrupts(uint32_t state)
{
    __asm__ volatile(PQ_AS_TEXT(PQ_HOOK_RELEASE(%0)) : : "r"(state) : "memory");
}

__attribute__((always_inline)) static inline int pq_interrupt_is_waiting(void)
{
    uint32_t answer, scratch;
    __asm__ volatile(PQ_AS_TEXT(PQ_HOOK_IS_WAITING(%0, %1)) : "=r"(answer), "=r"(scratch));
    return answer != 0;
}

#endif
#endif
