/* void ntt(uint32_t f[256], const uint32_t twiddles[256])
 *
 * ML-DSA's NTT, in place. So far it does only layer 0. */
    .text
    .globl ntt
ntt:
    lw t2, 4(a1)       /* twiddles[1] */
    addi t3, a0, 512   /* the end of the lower half */
1:  lw t0, 0(a0)
    lw t1, 512(a0)     /* 128 coefficients further on */
    pq.ct_btrfly_dil t0, t1, t2
    sw t0, 0(a0)
    sw t1, 512(a0)
    addi a0, a0, 4
    bne a0, t3, 1b
    ret
