/* The start of the BIOS and of a program, and their trap vector. */
#include <pqcore_numbers.h>

#define FRAME_BYTES 64

.macro caller_saved operation
    .set .Lat, 0
    .irp register, ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
    \operation \register, .Lat(sp)
    .set .Lat, .Lat + 4
    .endr
.endm

    .text
    .globl _start
_start:
    la      sp, _fstack
    la      t0, trap_vector
    csrw    mtvec, t0

    /* LiteX's SRAM is smaller than most schemes' stacks, so an overflow must not go unseen. */
    la      t0, _ebss + 15
    csrw    PQ_CSR_STACK_LIMIT, t0

    la      t0, _fdata
    la      t1, _edata
    la      t2, _fdata_rom
    j       2f
1:  lw      t3, 0(t2)
    addi    t2, t2, 4
    sw      t3, 0(t0)
    addi    t0, t0, 4
2:  bltu    t0, t1, 1b

    la      t0, _fbss
    la      t1, _ebss
    j       2f
1:  sw      zero, 0(t0)
    addi    t0, t0, 4
2:  bltu    t0, t1, 1b

    li      t0, PQ_MIE_EXTERNAL
    csrw    mie, t0
    call    main
1:  j       1b

trap_vector:
    csrw    mscratch, t0
    csrr    t0, mcause
    bgez    t0, exception
    csrr    t0, mscratch
    addi    sp, sp, -FRAME_BYTES
    caller_saved sw
    call    isr
    caller_saved lw
    addi    sp, sp, FRAME_BYTES
    mret

/* Says what happened, and stops. Interrupts are off, so it serves the UART by polling. */
exception:
    la      sp, _fstack
    la      a0, other_trap
    li      t1, PQ_CAUSE_STACK_OVERFLOW
    bne     t0, t1, 1f
    la      a0, overflow
1:  csrr    a1, mepc
    mv      a2, t0
    csrr    a3, mtval
    call    printf
1:  call    isr
    j       1b

    .section .rodata
overflow:
    .asciz "\npqcore: stack overflow at %08x. Give the stack more RAM.\n"
other_trap:
    .asciz "\npqcore: trap at %08x, mcause %u, mtval %08x\n"
