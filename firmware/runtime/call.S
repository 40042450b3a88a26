/* Machine.call's entry point: it runs PQ_CALLEE where a program would run main.
 *
 * The simulator leaves a block at the top of the stack: eight stack arguments, eight register
 * arguments, then room for the result and its cycles. It puts the block's address in
 * pq_call_block, and sp starts there. */
    .section .text.pq_call, "ax"
    .globl pq_call
    .type pq_call, @function
pq_call:
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    lw a\n, 32 + 4 * \n(sp)
    .endr
    rdcycle s0
    call PQ_CALLEE
    rdcycle t0
    sub t0, t0, s0
    sw a0, 64(sp)
    sw t0, 68(sp)
    li a0, 1
    sw a0, 72(sp) /* it returned, and did not call exit */
    li a0, 0
    tail exit
    .size pq_call, . - pq_call

    .section .rodata.pq_call_block, "a"
    .balign 4
    .globl pq_call_block
pq_call_block:
    .word 0
