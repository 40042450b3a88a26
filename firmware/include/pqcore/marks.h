/* Marks for `pqcore leak`. They are made of RISC-V's hints, which are instructions that do nothing.
 * So the program that is checked is the same program that runs on a board.
 *
 *     PQ_SECRET(pointer, bytes)   these bytes are a secret from here on
 *     PQ_PUBLIC(pointer, bytes)   these bytes may be known from here on
 *     PQ_MASK(pointer, bytes)     these random bytes are a mask, which `--power` draws anew
 *     PQ_TRACE_START()            `--power` records the cycles between these two
 *     PQ_TRACE_STOP()
 *
 * In assembly, the pointer and the count are registers. pqcore/isa/marks.py reads the marks. */
#ifndef PQCORE_MARKS_H
#define PQCORE_MARKS_H

/* `--power` writes the bytes as the first hint runs. The second keeps a load from pairing with it. */
#define PQ_HINT_SECRET(pointer, bytes) slt zero, pointer, bytes; nop
#define PQ_HINT_MASK(pointer, bytes) slt zero, pointer, bytes; slti zero, zero, 3
#define PQ_HINT_PUBLIC(pointer, bytes) sltu zero, pointer, bytes

/* This fence waits for every unit, and names no register. Ten of them empty the longest pipeline. */
#define PQ_HINT_FENCE .insn i 0x0F, 0, zero, zero, 0
#define PQ_HINT_FENCES PQ_HINT_FENCE; PQ_HINT_FENCE; PQ_HINT_FENCE; PQ_HINT_FENCE; PQ_HINT_FENCE
#define PQ_HINT_EDGE(number) PQ_HINT_FENCES; PQ_HINT_FENCES; slti zero, zero, number; PQ_HINT_FENCE

#if defined __ASSEMBLER__

#define PQ_SECRET PQ_HINT_SECRET
#define PQ_MASK PQ_HINT_MASK
#define PQ_PUBLIC PQ_HINT_PUBLIC
#define PQ_TRACE_START() PQ_HINT_EDGE(1)
#define PQ_TRACE_STOP() PQ_HINT_EDGE(2)

/* The next instruction's rd may be known. This is only a label, so it costs no cycle. */
.macro pq_public_result
pq_public_result_\@:
.endm

#elif defined __riscv

#include <stddef.h>
#include <stdint.h>

#define PQ_HINT_QUOTED(...) #__VA_ARGS__
#define PQ_HINT_TEXT(...) PQ_HINT_QUOTED(__VA_ARGS__)
#define PQ_HINT_ON(hint, pointer, bytes)                                                           \
    __asm__ volatile(PQ_HINT_TEXT(hint(%0, %1))                                                    \
                     :                                                                             \
                     : "r"((const volatile void *)(pointer)), "r"((size_t)(bytes))                 \
                     : "memory")

#define PQ_SECRET(pointer, bytes) PQ_HINT_ON(PQ_HINT_SECRET, pointer, bytes)
#define PQ_MASK(pointer, bytes) PQ_HINT_ON(PQ_HINT_MASK, pointer, bytes)
#define PQ_PUBLIC(pointer, bytes) PQ_HINT_ON(PQ_HINT_PUBLIC, pointer, bytes)

/* The code that makes a secret's shares leaves that secret in the temporary registers and at the
 * RAM's output. This clears them, so that overwriting them does not count as a leak. */
#define PQ_TRACE_START()                                                                           \
    __asm__ volatile("auipc t0, 0; lw t0, 0(t0)\n"                                                 \
                     ".irp each, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7\n"     \
                     "li \\each, 0\n"                                                              \
                     ".endr\n" PQ_HINT_TEXT(PQ_HINT_EDGE(1))                                       \
                     :                                                                             \
                     :                                                                             \
                     : "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a0", "a1", "a2", "a3", "a4",     \
                       "a5", "a6", "a7", "memory")
#define PQ_TRACE_STOP() __asm__ volatile(PQ_HINT_TEXT(PQ_HINT_EDGE(2)) : : : "memory")

/* 1 if x is not zero, and else 0. That one bit may be known, while x stays secret. */
__attribute__((always_inline)) static inline int pq_public_if(uint32_t x)
{
    int is_set;
    __asm__ volatile("pq_public_result_%=: snez %0, %1" : "=r"(is_set) : "r"(x));
    return is_set;
}

/* a + b, which may be known. It costs no more than the addition. */
__attribute__((always_inline)) static inline uintptr_t pq_public_sum(uintptr_t a, uintptr_t b)
{
    uintptr_t sum;
    __asm__("pq_public_result_%=: add %0, %1, %2" : "=r"(sum) : "r"(a), "r"(b));
    return sum;
}

#else /* The same source is compiled for another processor. */

#define PQ_SECRET(pointer, bytes) ((void)(pointer), (void)(bytes))
#define PQ_MASK PQ_SECRET
#define PQ_PUBLIC PQ_SECRET
#define PQ_TRACE_START() ((void)0)
#define PQ_TRACE_STOP() ((void)0)
#define pq_public_if(x) ((x) != 0)
#define pq_public_sum(a, b) ((a) + (b))

#endif
#endif
