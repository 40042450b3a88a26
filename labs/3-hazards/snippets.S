/* Functions to read and trace. Each takes a pointer to four words, and a twiddle. */
    .text

/* The handout's worked examples. */
    .globl waiting, reordered, paired

waiting:
    lw t0, 0(a0)
    mul t0, t0, a1
    sw t0, 0(a0)
    lw t1, 4(a0)
    mul t1, t1, a1
    sw t1, 4(a0)
    ret

reordered:
    lw t0, 0(a0)
    lw t1, 4(a0)
    mul t0, t0, a1
    mul t1, t1, a1
    sw t0, 0(a0)
    sw t1, 4(a0)
    ret

paired:
    lw t0, 0(a0)
    lw t1, 4(a0)
    lw t2, 8(a0)
    addi t0, t0, 1
    sw t0, 0(a0)
    addi t1, t1, 1
    sw t1, 4(a0)
    addi t2, t2, 1
    sw t2, 8(a0)
    ret

/* Step 1: predict these four. */
    .globl loads, products, chain, loop

loads:
    lw t0, 0(a0)
    addi t0, t0, 1
    lw t1, 4(a0)
    lw t2, 8(a0)
    add t0, t0, t1
    add t0, t0, t2
    lw t3, 12(a0)
    sw t3, 0(a0)
    ret

products:
    mul t0, a1, a1
    addi t1, a1, 1
    mul t0, t0, t1
    mul t1, t1, t1
    add a0, t0, t1
    ret

chain:
    li t0, 1
    li t1, 2
    pq.ct_btrfly_dil t0, t1, a1
    pq.ct_btrfly_dil t0, t1, a1
    addi t2, a0, 4
    pq.ct_btrfly_dil t0, t1, a1
    sw t0, 0(t2)
    ret

loop:
    addi t2, a0, 16
    li t1, 0
1:  lw t0, 0(a0)
    add t1, t1, t0
    addi a0, a0, 4
    bne a0, t2, 1b
    mv a0, t1
    ret
