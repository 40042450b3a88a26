/* mldsa_sample_nibbles(at in a0, end in a1, block in a2, limit in a3): with paired issue, a nibble
 * a cycle. Every nibble is stored, and the next overwrites one that was rejected. */
#include <pqcore/marks.h>
#include <pqcore_isa.inc>

#include "sponge.h"

    .section .text.mldsa_sample_nibbles, "ax", @progbits
    .balign 4
    .globl mldsa_sample_nibbles
    .type mldsa_sample_nibbles, @function
mldsa_sample_nibbles:
    addi a4, a2, SHAKE256_RATE
1:  lw t0, 0(a2)
    lw t1, 4(a2)
    addi a2, a2, 8
    .irp word, t0, t1
    .rept 8
    sb \word, 0(a0)
    pq_public_result /* which nibbles are rejected is independent of those that are kept */
    lattice.keep4 a0, \word, a3
    .endr
    .endr
    bgeu a0, a1, 2f
    bne a2, a4, 1b
2:  ret
    .size mldsa_sample_nibbles, . - mldsa_sample_nibbles
