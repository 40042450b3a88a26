/* How the library masks interrupts on PicoRV32, which has `maskirq` in place of mstatus.
 *
 * For another kind of host, copy this file, and compile the library and your program with
 * -I. -DPQ_HOOKS='"your_hooks.h"'. A hook is assembly, and changes no register but its argument. */
#ifndef PQCORE_HOOKS_H
#define PQCORE_HOOKS_H

#define PQ_MASKIRQ(old, mask) .insn r 0x0B, 0, 3, old, mask, zero

/* Turns interrupts off. `state` gets what the release needs, which is zero if they were off. */
#define PQ_HOOK_HOLD(state) li state, -1; PQ_MASKIRQ(state, state); not state, state

/* Undoes that hold. It leaves `state` as it was. */
#define PQ_HOOK_RELEASE(state) not state, state; PQ_MASKIRQ(zero, state); not state, state

#endif
