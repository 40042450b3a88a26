/* void ntt(uint32_t f[256], const uint32_t twiddles[256])
 *
 * ML-DSA's NTT, in place. So far it does only layer 0.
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

/* Steps 3 to 5: write group2, group3 and group4 here. */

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
    /* Step 2: a0 is now `stride` bytes into the block. Move a0 and a2 on to the next block, and
     * go back to 1 unless f has ended. Then put a0 back at f[0], for the next pass. */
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

    pass 0, 1 /* step 2: add the other layers */

    saved_registers lw
    addi sp, sp, 48
    ret
