/* uint32_t mlkem_difference(a in a0, b in a1, bytes in a2)
 *
 * In assembly, so that no compiler can stop at the first difference. Each load has an independent
 * instruction beside it, for paired issue. */
    .section .text.mlkem_difference, "ax", @progbits
    .balign 4
    .globl mlkem_difference
    .type mlkem_difference, @function
mlkem_difference:
    add     a2, a0, a2
    li      a3, 0
    li      t2, 0
    li      t3, 0
    li      t4, 0
1:
    .irp offset, 0, 8, 16, 24
    lw      t0, \offset(a0)
    or      a3, a3, t4
    lw      t1, \offset(a1)
    xor     t4, t2, t3
    lw      t2, \offset + 4(a0)
    or      a3, a3, t4
    lw      t3, \offset + 4(a1)
    xor     t4, t0, t1
    .endr
    addi    a0, a0, 32
    addi    a1, a1, 32
    bne     a0, a2, 1b
    or      a3, a3, t4
    xor     t4, t2, t3
    or      a0, a3, t4
    ret
    .size mlkem_difference, . - mlkem_difference
