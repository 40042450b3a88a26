/* How the library masks interrupts, on a core with the standard machine mode.
 *
 * For another kind of host, copy this file, and compile the library and your program with
 * -I. -DPQ_HOOKS='"your_hooks.h"'. A hook is assembly, and changes no register but its argument. */
#ifndef PQCORE_HOOKS_H
#define PQCORE_HOOKS_H

#define PQ_MSTATUS_MIE 8

/* Turns interrupts off. `state` gets what the release needs, which is zero if they were off. */
#define PQ_HOOK_HOLD(state) csrrci state, mstatus, PQ_MSTATUS_MIE; andi state, state, PQ_MSTATUS_MIE

/* Undoes that hold. It leaves `state` as it was. */
#define PQ_HOOK_RELEASE(state) csrs mstatus, state

#endif
