/* mlkem_sample_ntt(f in a0, rho in a1, indices in a2), straight from the keccak unit. */
#include "mlkem_shake.h"

#define END a3
#define Q a4
#define MASK a5
#define LEFT a6
#define SET_ASIDE 32 /* triples, which take about as long as a permutation of 8 slices */

/* Every candidate is stored, but the pointer passes only those below q. */
.macro offer candidate
    sh      \candidate, 0(a0)
    bgeu    \candidate, Q, 3f
    addi    a0, a0, 2
3:
.endm

.macro offer_both bits
    and     t2, \bits, MASK
    srli    \bits, \bits, 12
    offer   t2
    offer   \bits
.endm

function mlkem_sample_ntt
    start_shake SHAKE128_RATE, a1, a2, 2
    addi    END, a0, 512
    li      Q, 3329
    li      MASK, 0xFFF
#if KECCAK_IS_NARROW
    /* Two blocks cannot fill f, so there is room in it to set the end of each aside. */
    li      LEFT, 2
    poll    10f
6:  .rept (SHAKE128_RATE / 3 - SET_ASIDE) / 2
    keccak.squeeze3 t0
    keccak.squeeze3 t1
    offer_both t0
    offer_both t1
    .endr
    addi    a1, a0, 2
    andi    a1, a1, -4
    set_aside SET_ASIDE, a1
    addi    a2, a1, 4 * SET_ASIDE
7:  .rept 4
    lw      t0, 0(a1)
    lw      t1, 4(a1)
    addi    a1, a1, 8
    offer_both t0
    offer_both t1
    .endr
    bne     a1, a2, 7b
    poll    8f
9:  addi    LEFT, LEFT, -1
    bnez    LEFT, 6b
#endif
1:
    li      LEFT, SHAKE128_RATE
2:
    .rept 4
    keccak.squeeze3 t0
    keccak.squeeze3 t1
    offer_both t0
    offer_both t1
    .endr
    addi    LEFT, LEFT, -24
    bgeu    a0, END, 4f
    bnez    LEFT, 2b
    keccak.permute
    poll    5f
    j       1b
4:
    pq_release_interrupts HOLD
    ret
5:
    yield   HOLD
    j       1b
#if KECCAK_IS_NARROW
8:  yield   HOLD
    j       9b
10: yield   HOLD
    j       6b
#endif
end_function mlkem_sample_ntt
