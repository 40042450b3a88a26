/* mlkem_prf(out in a0, seed in a1, nonce in a2, eta in a3), on the keccak unit. */
#include "mlkem_shake.h"

.macro squeeze_bytes from, to
    .set .Lat, \from
    .rept (\to - \from) / 8
    keccak.squeeze t0
    keccak.squeeze t1
    sw      t0, .Lat(a0)
    sw      t1, .Lat + 4(a0)
    .set .Lat, .Lat + 8
    .endr
.endm

    .section .text.mlkem_prf, "ax", @progbits
    .balign 4
    .globl mlkem_prf
    .type mlkem_prf, @function
mlkem_prf:
    start_shake SHAKE256_RATE, a1, a2, 1
    li      t2, 2
    squeeze_bytes 0, 128
    bne     a3, t2, 1f
    keccak.clear
    ret
1:
    squeeze_bytes 128, SHAKE256_RATE
    keccak.permute
    squeeze_bytes SHAKE256_RATE, 192
    keccak.clear
    ret
    .size mlkem_prf, . - mlkem_prf
