/* For assembly that holds interrupts off while its state is in the keccak unit.
 *
 * Put `poll` straight after a permute, where it costs nothing, and `yield` out of the way:
 *
 *         poll 8f
 *     1:  ...
 *         ret
 *     8:  yield a7
 *         j 1b
 *
 * Both change t0 to t2. */
#include <pqcore/interrupts.h>
#include <pqcore_isa.inc>

#include "keccak_width.h"
#include "sponge.h"

.macro poll if_waiting
    pq_interrupt_is_waiting t0, t1
    bnez    t0, \if_waiting
.endm

/* `hold` is what pq_hold_interrupts gave. It is renewed, since a handler may change a host's mask. */
.macro yield hold
    mv      t0, \hold
    call    t1, pq_keccak_yield
    mv      \hold, t0
.endm

/* For a sampler on a narrow unit: moves the block's last `count` triples of bytes to the words at
 * `to`, and starts the next permutation. The sampler then works on those words meanwhile. */
.macro set_aside count, to
    .set .Lat, 0
    .rept \count / 2
    keccak.squeeze3 t0
    .if .Lat
    sw      t1, .Lat - 4(\to)
    .endif
    keccak.squeeze3 t1
    sw      t0, .Lat(\to)
    .set .Lat, .Lat + 8
    .endr
    keccak.permute
    sw      t1, .Lat - 4(\to)
.endm

.macro function name
    .section .text.\name, "ax", @progbits
    .balign 4
    .globl \name
    .type \name, @function
\name:
.endm

.macro end_function name
    .size \name, . - \name
.endm
