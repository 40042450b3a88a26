/* SHA-256's compression (FIPS 180-4, section 6.2.2), with the state and the schedule in registers.
 * That takes all 28 that a function may use, and compilers spill instead. sha2_family.h has it in C. */
#define STATE a2, a3, a4, a5, a6, a7, t3, t4
#define SCHEDULE s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, t5, t6, ra, a1
#define KEPT a0, ra, s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11
#define FRAME 64

/* Loads or stores consecutive words. */
.macro words operation, base, offset, first, rest:vararg
    \operation \first, \offset(\base)
    .ifnb \rest
    words \operation, \base, (\offset + 4), \rest
    .endif
.endm

/* sum += x rotated right by p and by q, and by r either rotated or shifted. It uses t0 and `mix`. */
.macro add_sigma sum, x, mix, p, q, r, rotates
    srli    \mix, \x, \r
    .if \rotates
    slli    t0, \x, 32 - \r
    xor     \mix, \mix, t0
    .endif
    .irp by, \p, \q
    srli    t0, \x, \by
    xor     \mix, \mix, t0
    slli    t0, \x, 32 - \by
    xor     \mix, \mix, t0
    .endr
    add     \sum, \sum, \mix
.endm

/* A round for each word. `bc` comes with b ^ c, and `ab` leaves with a ^ b, the next round's b ^ c.
 * The names rotate in place of the values. a0 points to the rounds' constants. */
.macro rounds offset, bc, ab, a, b, c, d, e, f, g, h, word, rest:vararg
    lw      t0, \offset(a0)
    add     \h, \h, \word
    xor     \ab, \f, \g
    add     \h, \h, t0
    and     \ab, \ab, \e
    xor     \ab, \ab, \g
    add     \h, \h, \ab
    add_sigma \h, \e, \ab, 6, 11, 25, 1
    add     \d, \d, \h
    add_sigma \h, \a, \ab, 2, 13, 22, 1
    xor     \ab, \a, \b
    and     \bc, \bc, \ab
    xor     \bc, \bc, \b
    add     \h, \h, \bc
    .ifnb \rest
    rounds  (\offset + 4), \ab, \bc, \h, \a, \b, \c, \d, \e, \f, \g, \rest
    .endif
.endm

/* Each word becomes the one 16 places later. */
.macro advance count, w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, wa, wb, wc, wd, we, wf
    add     \w0, \w0, \w9
    add_sigma \w0, \w1, t2, 7, 18, 3, 0
    add_sigma \w0, \we, t2, 17, 19, 10, 0
    .if \count > 1
    advance (\count - 1), \w1, \w2, \w3, \w4, \w5, \w6, \w7, \w8, \w9, \wa, \wb, \wc, \wd, \we, \wf, \w0
    .endif
.endm

/* void pq_sha2_256_compress(uint32_t state[8], uint32_t block[16]) */
    .section .text.pq_sha2_256_compress, "ax"
    .globl  pq_sha2_256_compress
    .type   pq_sha2_256_compress, @function
pq_sha2_256_compress:
    addi    sp, sp, -FRAME
    words   sw, sp, 0, KEPT
    words   lw, a0, 0, STATE
    words   lw, a1, 0, SCHEDULE
    lla     a0, pq_sha2_256_constants
    xor     t1, a3, a4
1:  rounds  0, t1, t2, STATE, SCHEDULE
    addi    a0, a0, 64
    lla     t0, pq_sha2_256_constants + 256
    beq     a0, t0, 2f
    advance 16, SCHEDULE
    j       1b

2:  lw      a0, 0(sp)
    words   lw, a0, 0, s0, s1, s2, s3, s4, s5, s6, s7
    add     a2, a2, s0
    add     a3, a3, s1
    add     a4, a4, s2
    add     a5, a5, s3
    add     a6, a6, s4
    add     a7, a7, s5
    add     t3, t3, s6
    add     t4, t4, s7
    words   sw, a0, 0, STATE
    words   lw, sp, 0, KEPT
    addi    sp, sp, FRAME
    ret
    .size   pq_sha2_256_compress, . - pq_sha2_256_compress
