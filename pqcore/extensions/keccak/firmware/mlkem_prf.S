/* mlkem_prf(out in a0, seed in a1, nonce in a2, eta in a3), on the keccak unit. */
#include "mlkem_shake.h"

function mlkem_prf
    start_shake SHAKE256_RATE, a1, a2, 1
    li      a1, 2
    squeeze_quickly a0, 0, 128, t2
    bne     a3, a1, 2f
1:  keccak.clear
    pq_release_interrupts HOLD
    ret
2:  squeeze_range a0, 128, SHAKE256_RATE
    keccak.permute
    squeeze_quickly a0, SHAKE256_RATE, 192, t2
    j       1b
end_function mlkem_prf
