/* Assembly that moves words between memory and the keccak unit, from the unit's position on.
 *
 * Data passes only through t0 and t1, unless a third register is given, so few need wiping. No move
 * waits for the one before it. With general pairing, a wide unit's instruction issues beside the load
 * or store after it. `from` and `to` are offsets from `base`. */
#include "keccak_yield.h"

#define CODE_BYTES_PER_BYTE 2 /* four instructions move eight bytes */

/* The rest of a range, whose first two words are in t0 and t1. */
.macro absorb_loaded base, from, to
    .set .Lat, \from + 8
    .rept (\to - \from) / 8 - 1
    keccak.absorb t0
    lw      t0, .Lat(\base)
    keccak.absorb t1
    lw      t1, .Lat + 4(\base)
    .set .Lat, .Lat + 8
    .endr
    keccak.absorb t0
    keccak.absorb t1
.endm

.macro absorb_range base, from, to
    lw      t0, \from(\base)
    lw      t1, \from + 4(\base)
    absorb_loaded \base, \from, \to
.endm

.macro squeeze_and_store base, squeezed, stored
    .if .Lat < .Lend
    keccak.squeeze \squeezed
    .endif
    .if .Lstart <= .Lat - 8 && .Lat - 8 < .Lend
    sw      \stored, .Lat - 8(\base)
    .endif
    .set .Lat, .Lat + 4
.endm

/* As squeeze_range, at a word a cycle: each is stored beside the squeeze after next. */
.macro squeeze_quickly base, from, to, third
#if KECCAK_IS_NARROW /* which takes four cycles for a word anyway */
    squeeze_range \base, \from, \to
#else
    .set .Lstart, \from
    .set .Lend, \to
    .set .Lat, \from
    .rept (\to - \from) / 12 + 2
    squeeze_and_store \base, t0, t1
    squeeze_and_store \base, t1, \third
    squeeze_and_store \base, \third, t0
    .endr
#endif
.endm

.macro squeeze_range base, from, to
    .set .Lat, \from
    .rept (\to - \from) / 8
    keccak.squeeze t0
    keccak.squeeze t1
    sw      t0, .Lat(\base)
    sw      t1, .Lat + 4(\base)
    .set .Lat, .Lat + 8
    .endr
.endm

.macro wipe_range base, from, to
    .set .Lat, \from
    .rept (\to - \from) / 4
    sw      zero, .Lat(\base)
    .set .Lat, .Lat + 4
    .endr
.endm

/* A narrow unit takes so long over a word that the wiping costs nothing there. */
.macro absorb_and_wipe base, from, to
#if KECCAK_IS_NARROW
    .set .Lat, \from
    .rept (\to - \from) / 4
    lw      t0, .Lat(\base)
    sw      zero, .Lat(\base)
    keccak.absorb t0
    .set .Lat, .Lat + 4
    .endr
#else
    absorb_range \base, \from, \to
    wipe_range \base, \from, \to
#endif
.endm

.macro wipe_unit
    keccak.clear
    li      t0, 0
    li      t1, 0
.endm

/* The state and then the position, as a pq_sponge has them. This leaves the unit wiped. A wide unit's
 * tally shares the position's word, and is zero in a sponge. */
.macro save_unit base
    keccak.tell t0
#if !KECCAK_IS_NARROW
    keccak.tally t1, zero
    or      t0, t0, t1
#endif
    keccak.seek zero
    sw      t0, SPONGE_POSITION(\base)
    squeeze_range \base, 0, STATE_BYTES
    wipe_unit
.endm

.macro restore_unit base, absorb=absorb_range
    keccak.clear
    \absorb \base, 0, STATE_BYTES
    lw      t0, SPONGE_POSITION(\base)
    li      t1, 0
    keccak.seek t0
#if !KECCAK_IS_NARROW
    keccak.tally zero, t0
#endif
.endm
