/* The short hashes of slhdsa_hash.h, in the keccak unit. A chain's value stays there from one step to
 * the next. In assembly, they keep an interrupt waiting no longer at -O0 than at -O2. */
#include "slhdsa_steps.h"

/* The poll runs beside the last permutation. Once the result is out, the unit has nothing to lose. */
.macro deliver_and_return n, hold
    pq_interrupt_is_waiting t2, t3
    squeeze_quickly OUT, 0, \n, t4
    bnez    t2, 3f
    ret
3:  pq_release_interrupts \hold
    pq_hold_interrupts t0 /* the same as `hold`: no host, with a mask of its own, takes this unit */
    ret
.endm

.macro hashes n
function slhdsa_hash_node\n /* hold in a3 */
    start   \n
    absorb_range IN, 0, (2 * \n)
    finish
    deliver_and_return \n, a3
end_function slhdsa_hash_node\n

function slhdsa_hash_chain\n /* first in a3, end in a4, hold in a5 */
    start   \n
    keccak.keep
    keccak.clear
    absorb_range IN, 0, \n
    keccak.seek zero
    steps   \n, a3, a4
    deliver_and_return \n, a5
end_function slhdsa_hash_chain\n

function slhdsa_hash_secret\n /* end in a3, hold in a4 */
    start   \n
    keccak.keep
    li      t0, \n + TYPE_LAST_BYTE
    keccak.seek t0
    li      t0, TO_PRF
    keccak.absorb t0
    li      t0, \n + ADDRESS_BYTES
    keccak.seek t0
    absorb_range IN, 0, \n
    finish
    li      t2, 0
    steps   \n, t2, a3
    deliver_and_return \n, a4
end_function slhdsa_hash_secret\n
.endm

    hashes  16
    hashes  24
    hashes  32

function slhdsa_hash_begin
    pq_hold_interrupts a0
    ret
end_function slhdsa_hash_begin

function slhdsa_hash_end
    keccak.clear
    keccak.keep
    pq_release_interrupts a0
    ret
end_function slhdsa_hash_end
