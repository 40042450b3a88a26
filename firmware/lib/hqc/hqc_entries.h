/* Assembly for hqc_add_entries(f in a0, blocks in a1, first in a2, end in a3), with a block's twelve
 * sums in registers. Each load is two steps ahead of its use, and beside an instruction that it can
 * pair with. The back end that includes it gives two macros:
 *
 *     make_mask          from MASK, which is zero only if the entry is for this block
 *     offer sum, word    xors `word` into `sum` if so. It may spoil `word`
 */
#define SUMS s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
#define BLOCK a4
#define ENTRY a5
#define ENTRY_BYTES 52

.macro each_sum instruction, base
    .set .Loffset, 0
    .irp sum, SUMS
    \instruction \sum, .Loffset(\base)
    .set .Loffset, .Loffset + 4
    .endr
.endm

.macro three_words first, second, third, offset, is_last=0
    lw      t2, \offset + 8(ENTRY)
    offer   \first, t0
    .if \is_last
    addi    ENTRY, ENTRY, ENTRY_BYTES
    .else
    lw      t0, \offset + 12(ENTRY)
    .endif
    offer   \second, t1
    .if !\is_last
    lw      t1, \offset + 16(ENTRY)
    .endif
    offer   \third, t2
.endm

    .section .text.hqc_add_entries, "ax", @progbits
    .balign 4
    .globl hqc_add_entries
    .type hqc_add_entries, @function
hqc_add_entries:
    addi    sp, sp, -48
    each_sum sw, sp
    li      BLOCK, 0
1:  each_sum lw, a0
    mv      ENTRY, a2
2:  lw      MASK, 0(ENTRY)
    lw      t0, 4(ENTRY)
    lw      t1, 8(ENTRY)
    xor     MASK, MASK, BLOCK
    make_mask
    three_words s0, s1, s2, 4
    three_words s3, s4, s5, 16
    three_words s6, s7, s8, 28
    three_words s9, s10, s11, 40, 1
    bne     ENTRY, a3, 2b
    each_sum sw, a0
    addi    a0, a0, 48
    addi    BLOCK, BLOCK, 1
    bne     BLOCK, a1, 1b
    each_sum lw, sp
    addi    sp, sp, 48
    ret
    .size hqc_add_entries, . - hqc_add_entries
