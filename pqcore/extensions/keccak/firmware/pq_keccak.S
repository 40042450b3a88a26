/* Moving the keccak unit's state out of the way of other code, and back. */
#include "core_check.h"
#include "keccak_moves.h"

/* A pq_keccak_context has the state, the position, and then the prefix. */
#define PREFIX (SPONGE_POSITION + 4)
#define CONTEXT_BYTES (PREFIX + 64)

function pq_keccak_save
    check_core
    pq_hold_interrupts a1
    save_unit a0
#if !KECCAK_IS_NARROW
    keccak.recall
    squeeze_range a0, PREFIX, CONTEXT_BYTES
    wipe_unit
    keccak.keep
#endif
    pq_release_interrupts a1
    ret
end_function pq_keccak_save

function pq_keccak_restore
    check_core
    pq_hold_interrupts a1
#if !KECCAK_IS_NARROW
    keccak.clear
    absorb_range a0, PREFIX, CONTEXT_BYTES
    keccak.keep
#endif
    restore_unit a0
    wipe_range a0, 0, CONTEXT_BYTES
    pq_release_interrupts a1
    ret
end_function pq_keccak_restore

/* Lets a waiting interrupt in, if the hold in t0 says that interrupts were on. It returns to t1,
 * with the new hold in t0. */
#define FRAME_BYTES (STATE_BYTES + 8)
#define HELD (FRAME_BYTES - 4)
function pq_keccak_yield
    mv      t2, t1
    beqz    t0, 1f
    addi    sp, sp, -FRAME_BYTES
    sw      t0, HELD(sp)
    save_unit sp
    lw      t0, HELD(sp)
    pq_release_interrupts t0
    pq_hold_interrupts t0
    sw      t0, HELD(sp)
    restore_unit sp, absorb_and_wipe
    lw      t0, HELD(sp)
    addi    sp, sp, FRAME_BYTES
1:  jr      t2
end_function pq_keccak_yield
