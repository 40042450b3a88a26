/* The runtime, the cycle counter and this core's intrinsics. */
#ifndef PQCORE_H
#define PQCORE_H

#ifdef __ASSEMBLER__
#include <pqcore_isa.inc>
#else

#include <pqcore_isa.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Clock cycles since reset. The compiler moves no memory access or call across it. */
static inline uint32_t pq_cycles(void)
{
    uint32_t cycles;
    __asm__ volatile("rdcycle %0" : "=r"(cycles) : : "memory");
    return cycles;
}

static inline uint64_t pq_cycles64(void)
{
    uint32_t high, low, high_again;
    do {
        __asm__ volatile("rdcycleh %0\n\trdcycle %1\n\trdcycleh %2"
                         : "=r"(high), "=r"(low), "=r"(high_again)
                         :
                         : "memory");
    } while (high != high_again);
    return (uint64_t)high << 32 | low;
}

#endif
#endif
