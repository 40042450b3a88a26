/* All the chains of a WOTS+ key: see slhdsa_hash.h. The prefix stays in the unit from one chain to
 * the next, where only the chain's number changes. An interrupt is let in between two chains. */
#include "slhdsa_steps.h"

#define DIGITS a3
#define INDEX a4
#define CHANGE a5 /* what turns the number in the unit's prefix into INDEX */
#define DIGIT a6
#define HOLD a7
#define AT_NUMBER t5 /* the position of that number's low byte */
#define CHAINS t6

/* Loads the prefix. The code after it starts a chain. */
.macro begin_chains n
    li      INDEX, 0
    li      AT_NUMBER, \n + CHAIN_LAST_BYTE
    li      CHAINS, WOTS_CHAINS(\n)
    lbu     DIGIT, 0(DIGITS)
3:  pq_hold_interrupts HOLD
    start   \n
    keccak.keep
    mv      CHANGE, INDEX
4:  keccak.recall
    keccak.seek AT_NUMBER
    keccak.absorb CHANGE
    keccak.keep
.endm

/* All before the squeeze runs beside the chain's last permutation. */
.macro end_chains n
    addi    t0, INDEX, 1
    xor     CHANGE, INDEX, t0
    mv      INDEX, t0
    sltu    t3, INDEX, CHAINS
    add     DIGITS, DIGITS, t3
    lbu     DIGIT, 0(DIGITS)
    pq_interrupt_is_waiting t0, t1
    sltu    t3, t0, t3 /* another chain follows, and no interrupt waits */
    addi    OUT, OUT, \n
    squeeze_quickly OUT, -\n, 0, t2
    bnez    t3, 4b
    keccak.clear
    keccak.keep
    pq_release_interrupts HOLD
    bne     INDEX, CHAINS, 3b
    ret
.endm

.macro chains n
function slhdsa_wots_start\n
    begin_chains \n
    li      t2, \n + TYPE_LAST_BYTE
    li      t3, TO_PRF
    keccak.seek t2
    li      t2, \n + ADDRESS_BYTES
    keccak.absorb t3
    keccak.seek t2
    absorb_range IN, 0, \n
    finish
    li      t2, 0
    steps   \n, t2, DIGIT
    end_chains \n
end_function slhdsa_wots_start\n

function slhdsa_wots_finish\n
    li      t4, LAST_STEP
    begin_chains \n
    keccak.clear
    absorb_range IN, 0, \n
    keccak.seek zero
    steps   \n, DIGIT, t4
    addi    IN, IN, \n
    end_chains \n
end_function slhdsa_wots_finish\n
.endm

    chains  16
    chains  24
    chains  32
