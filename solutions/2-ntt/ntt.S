/* void ntt(uint32_t f[256], const uint32_t twiddles[256])
 *
 * ML-DSA's NTT, in place, in two passes of four layers. The earlier steps' groups are here too.
 *
 *   a0                  the address of the group's first coefficient
 *   a1                  the address of twiddles[0]
 *   a2                  the address of the block's twiddle, twiddles[n]
 *   a3, a4, a5          the addresses of twiddles[2n], twiddles[4n] and twiddles[8n]
 *   a6, a7              where the loops over groups and over blocks end
 *   t0 to t2            twiddles
 *   s0 to s11, t3 to t6 coefficients */

/* Loads or stores the registers, at a0 and every `step` bytes after it. */
    .macro move_all instruction, step, registers:vararg
    .set offset, 0
    .irp register, \registers
    \instruction \register, offset(a0)
    .set offset, offset + \step
    .endr
    .endm

/* Butterflies that share the twiddle z. `butterflies t0, s0, s2, s1, s3` joins s0 with s2, and
 * s1 with s3. */
    .macro butterflies z, low, high, others:vararg
    pq.ct_btrfly_dil \low, \high, \z
    .ifnb \others
    butterflies \z, \others
    .endif
    .endm

/* If `from` is the address of twiddles[n], this sets `to` to the address of twiddles[2n]. */
    .macro next_layer to, from
    add \to, \from, \from
    sub \to, \to, a1
    .endm

/* One layer, on two coefficients that are `stride` bytes apart. */
    .macro group1
    lw t0, 0(a2)
    move_all lw, stride, s0, s1
    butterflies t0, s0, s1
    move_all sw, stride, s0, s1
    .endm

/* The next layer's twiddles are loaded while the first butterflies are at work. */
    .macro group2
    lw t0, 0(a2)
    move_all lw, stride, s0, s1, s2, s3
    butterflies t0, s0, s2, s1, s3
    next_layer a3, a2
    lw t1, 0(a3)
    lw t2, 4(a3)
    butterflies t1, s0, s1
    butterflies t2, s2, s3
    move_all sw, stride, s0, s1, s2, s3
    .endm

/* Twiddles take turns in t0 and t1. Each is loaded a line early, so no butterfly waits for it. */
#define EIGHT s0, s1, s2, s3, s4, s5, s6, s7
    .macro group3
    next_layer a3, a2
    next_layer a4, a3
    lw t0, 0(a2)
    move_all lw, stride, EIGHT
    lw t1, 0(a3);  butterflies t0, s0, s4, s1, s5, s2, s6, s3, s7

    lw t0, 4(a3);  butterflies t1, s0, s2, s1, s3
    lw t1, 0(a4);  butterflies t0, s4, s6, s5, s7

    lw t0, 4(a4);  butterflies t1, s0, s1
    lw t1, 8(a4);  butterflies t0, s2, s3
    lw t0, 12(a4); butterflies t1, s4, s5
                   butterflies t0, s6, s7
    move_all sw, stride, EIGHT
    .endm

#define SIXTEEN EIGHT, s8, s9, s10, s11, t3, t4, t5, t6
    .macro group4
    next_layer a3, a2
    next_layer a4, a3
    next_layer a5, a4
    lw t0, 0(a2)
    move_all lw, stride, SIXTEEN
    lw t1, 0(a3);  butterflies t0, s0, s8, s1, s9, s2, s10, s3, s11, s4, t3, s5, t4, s6, t5, s7, t6

    lw t0, 4(a3);  butterflies t1, s0, s4, s1, s5, s2, s6, s3, s7
    lw t1, 0(a4);  butterflies t0, s8, t3, s9, t4, s10, t5, s11, t6

    lw t0, 4(a4);  butterflies t1, s0, s2, s1, s3
    lw t1, 8(a4);  butterflies t0, s4, s6, s5, s7
    lw t0, 12(a4); butterflies t1, s8, s10, s9, s11
    lw t1, 0(a5);  butterflies t0, t3, t5, t4, t6

    lw t0, 4(a5);  butterflies t1, s0, s1
    lw t1, 8(a5);  butterflies t0, s2, s3
    lw t0, 12(a5); butterflies t1, s4, s5
    lw t1, 16(a5); butterflies t0, s6, s7
    lw t0, 20(a5); butterflies t1, s8, s9
    lw t1, 24(a5); butterflies t0, s10, s11
    lw t0, 28(a5); butterflies t1, t3, t4
                   butterflies t0, t5, t6
    move_all sw, stride, SIXTEEN
    .endm

/* One pass over f, which does `layers` layers, beginning with layer `first`. */
    .macro pass first, layers
    .set block_bytes, 1024 >> \first
    .set stride, block_bytes >> \layers
    addi a2, a1, 4 << \first /* the first block has n = 2^first */
    addi a7, a0, 1024        /* the end of f */
1:  addi a6, a0, stride      /* a block begins */
2:  group\layers
    addi a0, a0, 4
    bne a0, a6, 2b
    addi a0, a0, block_bytes - stride
    addi a2, a2, 4
    bne a0, a7, 1b
    addi a0, a0, -1024
    .endm

    .macro saved_registers instruction
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
    \instruction s\n, 4 * \n(sp)
    .endr
    .endm

    .text
    .globl ntt
ntt:
    addi sp, sp, -48
    saved_registers sw

    pass 0, 4
    pass 4, 4

    saved_registers lw
    addi sp, sp, 48
    ret
