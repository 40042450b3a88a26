/* hqc_try_sparse_product: see hqc_primitives.h. The caller that claims the unit owns it to the end,
 * with interrupts on. Any other caller meanwhile is refused at once. */
#define OUT a0
#define DENSE a1
#define POSITIONS a2
#define FLIPS a3
#define WEIGHT a4
#define BITS a5
#define END a6
#define WORDS a7 /* whole ones of the dense polynomial */

    .section .text.hqc_try_sparse_product, "ax", @progbits
    .balign 4
    .globl hqc_try_sparse_product
    .type hqc_try_sparse_product, @function
hqc_try_sparse_product:
    sparse.claim t0
    bnez    t0, 1f
    li      a0, 0
    ret
1:  sparse.start BITS

    /* With no flips, each term's becomes all ones, which is beyond every window. */
    li      t2, 0
    bnez    FLIPS, 1f
    li      t2, -1
    mv      FLIPS, POSITIONS
1:  slli    END, WEIGHT, 2
    add     END, END, POSITIONS
1:  lw      t1, 0(FLIPS)
    addi    FLIPS, FLIPS, 4
    lw      t0, 0(POSITIONS)
    addi    POSITIONS, POSITIONS, 4
    or      t1, t1, t2
    sparse.term t0, t1
    bne     POSITIONS, END, 1b

    /* The whole words: eight at a time, and then singly. */
    lw      t3, 0(DENSE)
    lw      t4, 4(DENSE)
    srli    WORDS, BITS, 5
    slli    END, WORDS, 2
    add     END, END, DENSE
    addi    t2, END, -32
    mv      t0, t3
    mv      t1, t4
1:  addi    DENSE, DENSE, 32
    .irp offset, -24, -16, -8, 0
    sparse.dense t0
    lw      t0, \offset(DENSE)
    sparse.dense t1
    lw      t1, \offset + 4(DENSE)
    .endr
    bltu    DENSE, t2, 1b
1:  sparse.dense t0
    addi    DENSE, DENSE, 4
    lw      t0, 0(DENSE)
    bne     DENSE, END, 1b

    /* The last bits, and then the first 64 again. A shift takes BITS mod 32. */
    neg     t5, BITS
    sll     t1, t3, BITS
    or      t0, t0, t1
    sparse.dense t0
    srl     t0, t3, t5
    sll     t1, t4, BITS
    or      t0, t0, t1
    sparse.dense t0
    srl     t0, t4, t5
    sparse.dense t0

    sparse.window WEIGHT
    ori     END, WORDS, 1
    slli    END, END, 2
    add     END, END, OUT
1:  sparse.low t0
    sparse.high t1
    sparse.window WEIGHT
    sw      t0, 0(OUT)
    sw      t1, 4(OUT)
    addi    OUT, OUT, 8
    bltu    OUT, END, 1b

    /* The terms are secret. A window of zeros flushes them out of the datapath, and an empty window
     * clears the sum. The dense polynomial is public. */
    sparse.start zero
    mv      t0, WEIGHT
1:  sparse.term zero, zero
    addi    t0, t0, -1
    bnez    t0, 1b
    li      t1, 0
    sparse.window WEIGHT
    sparse.window zero
    sparse.release
    li      a0, 1
    ret
    .size hqc_try_sparse_product, . - hqc_try_sparse_product
