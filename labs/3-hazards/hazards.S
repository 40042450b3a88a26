/* Lab 3. All values are in [0, q), for ML-DSA's q. */
    .text
    .globl two_layers, butterflies, scale

/* void two_layers(uint32_t f[8], uint32_t z1, uint32_t z2, uint32_t z3)
 *
 * Step 2. It is right, but it waits. Reorder it, and use more registers if you like. */
two_layers:
    lw t0, 0(a0)
    lw t1, 8(a0)
    lw t2, 16(a0)
    lw t3, 24(a0)
    pq.ct_btrfly_dil t0, t2, a1
    pq.ct_btrfly_dil t1, t3, a1
    pq.ct_btrfly_dil t0, t1, a2
    pq.ct_btrfly_dil t2, t3, a3
    sw t0, 0(a0)
    sw t1, 8(a0)
    sw t2, 16(a0)
    sw t3, 24(a0)
    lw t0, 4(a0)
    lw t1, 12(a0)
    lw t2, 20(a0)
    lw t3, 28(a0)
    pq.ct_btrfly_dil t0, t2, a1
    pq.ct_btrfly_dil t1, t3, a1
    pq.ct_btrfly_dil t0, t1, a2
    pq.ct_btrfly_dil t2, t3, a3
    sw t0, 4(a0)
    sw t1, 12(a0)
    sw t2, 20(a0)
    sw t3, 28(a0)
    ret

/* void butterflies(uint32_t f[8], uint32_t z)
 *
 * Step 3. Cooley-Tukey butterflies on f[i] and f[i + 4], for i = 0 to 3, with no instruction that
 * reads three registers or writes two. So far it has half of the first. */
butterflies:
    lw t0, 0(a0)
    lw t1, 16(a0)
    pq.mod_mul_dil t1, t1, a1
    pq.mod_add_dil t0, t0, t1
    sw t0, 0(a0)
    ret

/* void scale(uint32_t f[12], uint32_t z)
 *
 * Step 5. It multiplies each by z with no stall, but on a core that can pair, it hardly does. */
#define EACH t0, t1, t2, t3, t4, t5, t6, a2, a3, a4, a5, a6
scale:
    .set offset, 0
    .irp x, EACH
    lw \x, offset(a0)
    .set offset, offset + 4
    .endr
    .irp x, EACH
    pq.mod_mul_dil \x, \x, a1
    .endr
    .set offset, 0
    .irp x, EACH
    sw \x, offset(a0)
    .set offset, offset + 4
    .endr
    ret
