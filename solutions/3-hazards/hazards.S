/* Lab 3. All values are in [0, q), for ML-DSA's q. */
    .text
    .globl two_layers, butterflies, scale

/* Each half fills the other's waits. */
two_layers:
    lw t0, 0(a0)
    lw t2, 16(a0)
    lw t1, 8(a0)
    lw t3, 24(a0)
    pq.ct_btrfly_dil t0, t2, a1
    pq.ct_btrfly_dil t1, t3, a1
    lw a4, 4(a0)
    lw a6, 20(a0)
    lw a5, 12(a0)
    lw a7, 28(a0)
    pq.ct_btrfly_dil t0, t1, a2
    pq.ct_btrfly_dil a4, a6, a1
    pq.ct_btrfly_dil a5, a7, a1
    pq.ct_btrfly_dil t2, t3, a3
    sw t0, 0(a0)
    sw t1, 8(a0)
    pq.ct_btrfly_dil a4, a5, a2
    pq.ct_btrfly_dil a6, a7, a3
    sw t2, 16(a0)
    sw t3, 24(a0)
    sw a4, 4(a0)
    sw a5, 12(a0)
    sw a6, 20(a0)
    sw a7, 28(a0)
    ret

/* The difference needs a register of its own, since the sum still reads both inputs. */
butterflies:
    lw t0, 16(a0)
    lw t1, 20(a0)
    lw t2, 24(a0)
    lw t3, 28(a0)
    .irp x, t0, t1, t2, t3
    pq.mod_mul_dil \x, \x, a1
    .endr
    lw a4, 0(a0)
    lw a5, 4(a0)
    lw a6, 8(a0)
    lw a7, 12(a0)
    pq.mod_sub_dil t4, a4, t0
    pq.mod_add_dil a4, a4, t0
    pq.mod_sub_dil t0, a5, t1
    pq.mod_add_dil a5, a5, t1
    pq.mod_sub_dil t1, a6, t2
    pq.mod_add_dil a6, a6, t2
    pq.mod_sub_dil t2, a7, t3
    pq.mod_add_dil a7, a7, t3
    sw t4, 16(a0)
    sw a4, 0(a0)
    sw t0, 20(a0)
    sw a5, 4(a0)
    sw t1, 24(a0)
    sw a6, 8(a0)
    sw t2, 28(a0)
    sw a7, 12(a0)
    ret

/* Every multiplication stands beside a load or a store. */
scale:
    lw t0, 0(a0)
    lw t1, 4(a0)
    lw t2, 8(a0)
    pq.mod_mul_dil t0, t0, a1
    lw t3, 12(a0)
    pq.mod_mul_dil t1, t1, a1
    lw t4, 16(a0)
    pq.mod_mul_dil t2, t2, a1
    lw t5, 20(a0)
    pq.mod_mul_dil t3, t3, a1
    lw t6, 24(a0)
    pq.mod_mul_dil t4, t4, a1
    lw a2, 28(a0)
    pq.mod_mul_dil t5, t5, a1
    lw a3, 32(a0)
    pq.mod_mul_dil t6, t6, a1
    lw a4, 36(a0)
    pq.mod_mul_dil a2, a2, a1
    lw a5, 40(a0)
    pq.mod_mul_dil a3, a3, a1
    lw a6, 44(a0)
    pq.mod_mul_dil a4, a4, a1
    sw t0, 0(a0)
    pq.mod_mul_dil a5, a5, a1
    sw t1, 4(a0)
    pq.mod_mul_dil a6, a6, a1
    sw t2, 8(a0)
    sw t3, 12(a0)
    sw t4, 16(a0)
    sw t5, 20(a0)
    sw t6, 24(a0)
    sw a2, 28(a0)
    sw a3, 32(a0)
    sw a4, 36(a0)
    sw a5, 40(a0)
    sw a6, 44(a0)
    ret
