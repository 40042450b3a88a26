/* Machine.call's entry point: it runs PQ_CALLEE where a program would run main.
 *
 * The simulator leaves a block at the top of the stack: eight stack arguments, eight register
 * arguments, then room for the outcome. It puts the block's address in pq_call_block, and sp
 * starts there. */
#ifdef PQ_THREAD_LOCALS /* they need tp */
#define SAVED 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
#define START s11
#else
#define SAVED 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
#define START tp
#endif

    .section .text.pq_call, "ax"
    .globl pq_call
    .type pq_call, @function
pq_call:
    .irp n, SAVED
    addi s\n, sp, 1000 + \n
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    lw a\n, 32 + 4 * \n(sp)
    .endr
    rdcycle START
    call PQ_CALLEE
    rdcycle t0

    mv t1, sp
    lw sp, pq_call_block
    sub t0, t0, START
    sw a0, 64(sp)
    sw t0, 68(sp)
    sw t1, 72(sp)
    /* Each is zero if the function kept that register. */
    .irp n, SAVED
    addi t0, sp, 1000 + \n
    xor t0, t0, s\n
    sw t0, 76 + 4 * \n(sp)
    .endr
#ifdef PQ_THREAD_LOCALS
    sw zero, 76 + 4 * 11(sp)
#endif
    li a0, 0
    tail exit
    .size pq_call, . - pq_call

    .section .rodata.pq_call_block, "a"
    .balign 4
    .globl pq_call_block
pq_call_block:
    .word 0
