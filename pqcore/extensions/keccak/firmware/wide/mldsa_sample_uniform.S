/* mldsa_sample_uniform(a in a0, rho in a1, index in a2), by the wide unit's own sampler.
 *
 * The first 256 candidates cannot overrun, so they go unchecked. Few are rejected. */
#include "keccak_sampling.h"

#define END a3
#define LEFT a4 /* whole blocks, and then candidates in the block */
#define PER_BLOCK (SHAKE128_RATE / 3)
#define IN_LAST_BLOCK (256 % PER_BLOCK)

function mldsa_sample_uniform
    start_shake SHAKE128_RATE, a1, a2, 2
    addi    END, BASE, 4 * 256
    li      LEFT, 256 / PER_BLOCK
1:  start_block
    steps   keccak.uniform23, IN_LAST_BLOCK
    beqz    LEFT, 2f
    steps   keccak.uniform23, (PER_BLOCK - IN_LAST_BLOCK)
    keccak.permute
    catch_up (PER_BLOCK - 1)
    addi    LEFT, LEFT, -1
    poll    5f
    j       1b

2:  catch_up (IN_LAST_BLOCK - 1)
    li      LEFT, PER_BLOCK - IN_LAST_BLOCK
3:  keccak.uniform23 t0, t1, BASE
    addi    LEFT, LEFT, -1
    bne     t1, END, 4f
    pq_release_interrupts HOLD
    ret
4:  sw      t0, 0(t1)
    bnez    LEFT, 3b
    keccak.permute
    li      LEFT, PER_BLOCK
    j       3b
5:  yield   HOLD
    j       1b
end_function mldsa_sample_uniform
