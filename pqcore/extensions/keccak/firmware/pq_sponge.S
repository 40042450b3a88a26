/* The sponge in the keccak unit, whose position is the sponge's. A permutation starts as soon as it
 * is sure to be needed, and runs while the caller goes on.
 *
 * It is in assembly so that no compiler can put a secret on the stack, or in other registers than
 * t0 and t1 once a function has returned. */
#include "keccak_moves.h"

#define SPONGE a0
#define BUFFER a1
#define LENGTH a2
#define RATE a3
#define POSITION a4
#define PART a5 /* the bytes that this pass moves */
#define STOP a6

.macro hold_interrupts
    pq_hold_interrupts t0
    sw      t0, SPONGE_HOLD(SPONGE)
.endm

.macro release_interrupts
    lw      t0, SPONGE_HOLD(SPONGE)
    li      t1, 0
    pq_release_interrupts t0
.endm

.macro yield_sponge
    lw      t0, SPONGE_HOLD(SPONGE)
    call    t1, pq_keccak_yield
    sw      t0, SPONGE_HOLD(SPONGE)
.endm

.macro poll_sponge_and_return
    poll    1f
    ret
1:  yield_sponge
    ret
.endm

/* PART becomes what is wanted of this block, and STOP its whole eights of bytes. An aligned buffer
 * moves those by jumping into unrolled code. The other bytes go to `singly`. */
.macro plan_eights singly
    sub     PART, RATE, POSITION
    andi    t0, BUFFER, 3
    bgeu    LENGTH, PART, 1f
    mv      PART, LENGTH
1:  andi    STOP, PART, -8
    bnez    t0, \singly
    beqz    STOP, \singly
.endm

/* PART becomes as far before `end` as the code for those bytes is long, and BUFFER goes to their end. */
.macro aim_before end
    lla     PART, \end
    add     BUFFER, BUFFER, STOP
    sub     LENGTH, LENGTH, STOP
    add     POSITION, POSITION, STOP
    .rept CODE_BYTES_PER_BYTE
    sub     PART, PART, STOP
    .endr
.endm

.macro absorb_eights
    lw      t0, 0(BUFFER)
    lw      t1, 4(BUFFER)
    aim_before (2f + 8) /* since those two loads are done */
    jr      PART
    absorb_loaded BUFFER, -SHAKE128_RATE, 0
2:
.endm

.macro squeeze_two first, second, earlier_first, earlier_second, at
    keccak.squeeze \first
    sw      \earlier_first, \at(BUFFER)
    keccak.squeeze \second
    sw      \earlier_second, \at + 4(BUFFER)
.endm

.macro squeeze_eights
#if KECCAK_IS_NARROW
    aim_before 2f
    jr      PART
    squeeze_range BUFFER, -SHAKE128_RATE, 0
2:
#else
    aim_before (2f + 8) /* since the next two squeezes are then done */
    keccak.squeeze t0
    keccak.squeeze t1
    mv      t2, t0 /* two sets of registers take turns, and the jump may land on either's turn */
    mv      t3, t1
    jr      PART
    .set .Lat, -SHAKE128_RATE
    .rept SHAKE128_RATE / 16
    squeeze_two t2, t3, t0, t1, .Lat
    squeeze_two t0, t1, t2, t3, (.Lat + 8)
    .set .Lat, .Lat + 16
    .endr
    sw      t0, -8(BUFFER)
    sw      t1, -4(BUFFER)
2:  li      t2, 0
    li      t3, 0
#endif
.endm

/* STOP becomes the end of the bytes to move singly: up to the next whole word, or all of PART. */
.macro plan_singles
    neg     t0, BUFFER
    andi    t0, t0, 3
    beqz    t0, 1f
    bgeu    t0, PART, 1f
    mv      PART, t0
1:  add     STOP, BUFFER, PART
    sub     LENGTH, LENGTH, PART
.endm

    .option norvc /* the jump counts instructions of four bytes */

function pq_sponge_start
    sw      a1, SPONGE_RATE(SPONGE)
    sw      zero, SPONGE_POSITION(SPONGE)
    hold_interrupts
    keccak.clear
    ret
end_function pq_sponge_start

function pq_sponge_absorb
    lw      RATE, SPONGE_RATE(SPONGE)
    lw      POSITION, SPONGE_POSITION(SPONGE)
    beqz    LENGTH, .Labsorbed
.Labsorb:
    plan_eights .Labsorb_singly
    absorb_eights
.Labsorb_moved:
    beq     POSITION, RATE, .Labsorb_full
.Labsorb_more:
    bnez    LENGTH, .Labsorb
.Labsorbed:
    sw      POSITION, SPONGE_POSITION(SPONGE)
    ret
.Labsorb_full:
    keccak.permute
    li      POSITION, 0
    poll    4f
    j       .Labsorb_more
4:  yield_sponge
    j       .Labsorb_more
.Labsorb_singly:
    plan_singles
3:  lbu     t0, 0(BUFFER)
    addi    BUFFER, BUFFER, 1
    addi    POSITION, POSITION, 1
    keccak.absorb t0
    keccak.seek POSITION
    bne     BUFFER, STOP, 3b
    j       .Labsorb_moved
end_function pq_sponge_absorb

function pq_sponge_finish
    lw      RATE, SPONGE_RATE(SPONGE)
    keccak.absorb a1
    li      t0, 0x80
    addi    RATE, RATE, -1
    keccak.seek RATE
    keccak.absorb t0
    keccak.permute
    sw      zero, SPONGE_POSITION(SPONGE)
#if KECCAK_IS_NARROW /* too slow for an interrupt to wait out this block and the first of the output */
    poll_sponge_and_return
#else
    ret
#endif
end_function pq_sponge_finish

function pq_sponge_squeeze
    lw      RATE, SPONGE_RATE(SPONGE)
    lw      POSITION, SPONGE_POSITION(SPONGE)
    beqz    LENGTH, .Lsqueezed
.Lsqueeze:
    beq     POSITION, RATE, .Lsqueeze_empty
.Lsqueeze_part:
    plan_eights .Lsqueeze_singly
    squeeze_eights
.Lsqueeze_more:
    bnez    LENGTH, .Lsqueeze
.Lsqueezed:
    sw      POSITION, SPONGE_POSITION(SPONGE)
    ret
.Lsqueeze_empty:
    keccak.permute
    li      POSITION, 0
    poll    4f
    j       .Lsqueeze_part
4:  yield_sponge
    j       .Lsqueeze_part
.Lsqueeze_singly:
    plan_singles
3:  keccak.squeeze t0
    addi    POSITION, POSITION, 1
    keccak.seek POSITION
    sb      t0, 0(BUFFER)
    addi    BUFFER, BUFFER, 1
    bne     BUFFER, STOP, 3b
    j       .Lsqueeze_more
end_function pq_sponge_squeeze

function pq_sponge_block
    mv      a7, ra
    mv      BUFFER, SPONGE
    lw      LENGTH, SPONGE_RATE(SPONGE)
    call    pq_sponge_squeeze
    keccak.permute /* free: it ends long before the caller has read this block */
    sw      zero, SPONGE_POSITION(SPONGE)
    mv      ra, a7
    poll_sponge_and_return
end_function pq_sponge_block

function pq_sponge_poll
    poll_sponge_and_return
end_function pq_sponge_poll

function pq_sponge_pause
    save_unit SPONGE
    release_interrupts
    ret
end_function pq_sponge_pause

function pq_sponge_resume
    hold_interrupts
    restore_unit SPONGE
    ret
end_function pq_sponge_resume

function pq_sponge_end
    keccak.clear
    release_interrupts
    ret
end_function pq_sponge_end

    .section .srodata.pq_sponge_stack_bytes, "a"
    .balign 4
    .globl pq_sponge_stack_bytes
pq_sponge_stack_bytes:
    .word 0
