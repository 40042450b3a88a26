/* void two_layers(uint32_t x[4], uint32_t z1, uint32_t z2, uint32_t z3)
 *
 * Two fused layers of an ML-DSA NTT. test_butterfly.py calls it. */
    .text
    .globl two_layers
two_layers:
    lw t0, 0(a0)
    lw t2, 8(a0)
    lw t1, 4(a0)
    lw t3, 12(a0)
    pq.ct_btrfly_dil t0, t2, a1
    pq.ct_btrfly_dil t1, t3, a1
    pq.ct_btrfly_dil t0, t1, a2 /* waits for t1: --log shows the gap */
    pq.ct_btrfly_dil t2, t3, a3
    sw t0, 0(a0)
    sw t1, 4(a0)
    sw t2, 8(a0)
    sw t3, 12(a0)
    ret
