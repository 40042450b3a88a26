/* From reset to main. */
#include <pqcore_platform.h>

    .section .text.pq_start, "ax"
    .weak _start
    .type _start, @function
_start:
    .option push
    .option norelax
    la gp, __global_pointer$
    .option pop
#ifdef PQ_CALLEE /* see call.S */
#define main pq_call
    lw sp, pq_call_block
#else
    la sp, __stack_top
#endif

    /* Another maker's core, such as QEMU's, traps on our CSR. s0 says whether this one is ours. */
    li s0, 0
    la t0, 1f
    csrw mtvec, t0
    csrr t0, PQ_CSR_EXTENSIONS
    li s0, 1
1:  la t0, pq_unhandled_trap
    csrw mtvec, t0

    /* A reset does not reload RAM. So the first start saves .data, and later ones restore it.
     * The linker script pads these sections to 16 bytes. */
    la a0, __data_backup
    la a2, __data_start
    la a1, __data_end
    sub a1, a1, a2
    la a3, data_is_saved
    lw t0, 0(a3)
    beqz t0, 1f
    mv a2, a0
    la a0, __data_start
1:  beqz a1, 2f
    add a1, a1, a0
1:  lw t0, 0(a2)
    lw t1, 4(a2)
    addi a2, a2, 8
    sw t0, 0(a0)
    sw t1, 4(a0)
    addi a0, a0, 8
    bne a0, a1, 1b
    sw a3, 0(a3)

2:  la a0, __bss_start
    la a1, __bss_end
    beq a0, a1, 4f
3:  sw zero, 0(a0)
    sw zero, 4(a0)
    sw zero, 8(a0)
    sw zero, 12(a0)
    addi a0, a0, 16
    bne a0, a1, 3b

4:  mv a0, s0
    call pq_prepare
    li a0, 0
    la a1, no_arguments
    call main
    .weak pq_abandon /* a program that has exit handlers gets another, from libc/exit.c */
pq_abandon:
    tail exit
    .size _start, . - _start

    /* Simulators stop here and explain the trap themselves; a board prints it. */
    .balign 4
    .globl pq_unhandled_trap
    .type pq_unhandled_trap, @function
pq_unhandled_trap:
    la sp, __stack_top
    csrr a0, mcause
    csrr a1, mepc
    csrr a2, mtval
    tail pq_report_trap
    .size pq_unhandled_trap, . - pq_unhandled_trap

    .globl __pq_required_extensions
    .set __pq_required_extensions, PQ_REQUIRED_EXTENSIONS

    .section .rodata.no_arguments, "a"
    .balign 4
no_arguments:
    .word 0

    .section .pq_kept, "aw"
    .balign 4
data_is_saved:
    .word 0
