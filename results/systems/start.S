/* Starts a host, and gives its interrupt to C. Every host's vector is at 0x80. */
#define TIMER (1 << 7)
#define CALLER_SAVED ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7

.macro each_register operation
    .set .Lat, 0
    .irp register, CALLER_SAVED
    \operation \register, .Lat(sp)
    .set .Lat, .Lat + 4
    .endr
.endm

    .section .start, "ax"
    .option norelax
    .globl _start
_start:
    la      sp, block
    la      gp, __global_pointer$
#ifdef PICORV32
    li      t0, ~TIMER
    .insn r 0x0B, 0, 3, zero, t0, zero /* maskirq */
#else
    la      t0, vector
    csrw    mtvec, t0
#ifdef CV32E40X
    csrw    mcountinhibit, zero
#endif
    li      t0, TIMER
    csrw    mie, t0
    csrsi   mstatus, 8
#endif
    tail    main

    .org 0x80
vector:
    addi    sp, sp, -64
    each_register sw
#ifndef PICORV32
    csrr    a0, mcause
    bltz    a0, 1f
    tail    trapped
#endif
1:  call    interrupted
    each_register lw
    addi    sp, sp, 64
#ifdef PICORV32
    .insn r 0x0B, 0, 2, zero, zero, zero /* retirq */
#else
    mret
#endif
