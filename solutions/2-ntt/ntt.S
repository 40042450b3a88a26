/* void ntt(uint32_t f[256], const uint32_t twiddles[256])
 *
 * ML-DSA's NTT in two passes of four layers. Each round keeps 16 coefficients in registers. */
#define SAVED 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
#define COEFFICIENTS s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, t3, t4, t5, t6

/* Loads or stores them all, `stride` bytes apart. */
    .macro move_all instruction, stride
    .set offset, 0
    .irp register, COEFFICIENTS
    \instruction \register, offset(a0)
    .set offset, offset + \stride
    .endr
    .endm

/* A twiddle is loaded while the block before its own runs, so no butterfly waits for a load. */
    .macro block z, next_z, next_offset, next_table, a, b, c, d, e, f, g, h
    lw \next_z, \next_offset(\next_table)
    pq.ct_btrfly_dil \a, \b, \z
    .ifnb \c
    pq.ct_btrfly_dil \c, \d, \z
    .endif
    .ifnb \e
    pq.ct_btrfly_dil \e, \f, \z
    pq.ct_btrfly_dil \g, \h, \z
    .endif
    .endm

/* The four layers' twiddles are at a2, a3, a4 and a5. */
    .macro four_layers stride
    lw t0, 0(a2)
    move_all lw, \stride
    pq.ct_btrfly_dil s0, s8, t0
    pq.ct_btrfly_dil s1, s9, t0
    pq.ct_btrfly_dil s2, s10, t0
    pq.ct_btrfly_dil s3, s11, t0
    block t0, t1, 0, a3, s4, t3, s5, t4, s6, t5, s7, t6

    block t1, t0, 4, a3, s0, s4, s1, s5, s2, s6, s3, s7
    block t0, t1, 0, a4, s8, t3, s9, t4, s10, t5, s11, t6

    block t1, t0, 4, a4, s0, s2, s1, s3
    block t0, t1, 8, a4, s4, s6, s5, s7
    block t1, t0, 12, a4, s8, s10, s9, s11
    block t0, t1, 0, a5, t3, t5, t4, t6

    block t1, t0, 4, a5, s0, s1
    block t0, t1, 8, a5, s2, s3
    block t1, t0, 12, a5, s4, s5
    block t0, t1, 16, a5, s6, s7
    block t1, t0, 20, a5, s8, s9
    block t0, t1, 24, a5, s10, s11
    block t1, t0, 28, a5, t3, t4
    pq.ct_btrfly_dil t5, t6, t0
    move_all sw, \stride
    .endm

    .macro twiddles_from index
    addi a2, a1, 4 * \index
    addi a3, a1, 8 * \index
    addi a4, a1, 16 * \index
    addi a5, a1, 32 * \index
    .endm

    .text
    .globl ntt
ntt:
    addi sp, sp, -48
    .irp n, SAVED
    sw s\n, 4 * \n(sp)
    .endr

    /* Layers 0 to 3, on every 16th coefficient. Each round has the same twiddles. */
    twiddles_from 1
    addi a6, a0, 64
1:  four_layers 64
    addi a0, a0, 4
    bne a0, a6, 1b

    /* Layers 4 to 7, on 16 neighbours. */
    twiddles_from 16
    addi a0, a0, -64
    addi a6, a0, 1024
2:  four_layers 4
    addi a2, a2, 4
    addi a3, a3, 8
    addi a4, a4, 16
    addi a5, a5, 32
    addi a0, a0, 64
    bne a0, a6, 2b

    .irp n, SAVED
    lw s\n, 4 * \n(sp)
    .endr
    addi sp, sp, 48
    ret
