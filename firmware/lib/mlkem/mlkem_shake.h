/* For the assembly that drives the keccak unit itself: a sponge in memory would only cost time. */
#include <pqcore_isa.inc>

#define SHAKE128_RATE 168
#define SHAKE256_RATE 136
#define SHAKE_DOMAIN 0x1F

/* Starts SHAKE of the 32 bytes at `seed` and the `count` bytes in `suffix`. Spoils t0 to t2. */
.macro start_shake rate, seed, suffix, count
    li      t2, SHAKE_DOMAIN << (8 * \count)
    keccak.clear
    .irp offset, 0, 8, 16, 24
    lw      t0, \offset(\seed)
    lw      t1, \offset + 4(\seed)
    keccak.absorb t0
    keccak.absorb t1
    .endr
    or      t2, t2, \suffix
    keccak.absorb t2
    li      t0, \rate - 4
    keccak.seek t0
    li      t0, 0x80000000              /* the padding's last bit */
    keccak.absorb t0
    keccak.permute
.endm
