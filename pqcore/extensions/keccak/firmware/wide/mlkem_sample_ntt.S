/* mlkem_sample_ntt(f in a0, rho in a1, indices in a2), by the wide unit's own sampler. */
#include "keccak_sampling.h"

#define END a3
#define BETWEEN_CHECKS 8 /* steps, each of which may write a word of the slack after f */

.macro leave_if_full word, address, unused
    bgeu    \address, END, 2f
.endm

function mlkem_sample_ntt
    start_shake SHAKE128_RATE, a1, a2, 2
    addi    END, BASE, 512
1:  start_block
    steps   keccak.uniform12, 2
    .rept SHAKE128_RATE / 3 / BETWEEN_CHECKS - 1
    steps   keccak.uniform12, BETWEEN_CHECKS
    for_step (.Lstep - 3), leave_if_full
    .endr
    steps   keccak.uniform12, (BETWEEN_CHECKS - 2)
    keccak.permute
    catch_up (.Lstep - 1)
    for_step (.Lstep - 1), leave_if_full
    poll    3f
    j       1b
2:  pq_release_interrupts HOLD
    ret
3:  yield   HOLD
    j       1b
end_function mlkem_sample_ntt
