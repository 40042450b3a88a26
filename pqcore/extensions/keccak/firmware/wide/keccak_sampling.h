/* For the samplers of a wide unit. Each step's word is stored beside the step after next, so with
 * general pairing a step takes one cycle. Three sets of registers, t0 to t5, take turns. */
#include "mlkem_shake.h"

#define BASE a0

/* Runs `macro` with the word and the address of step `number` as its first two arguments. */
.macro for_step number, macro, others:vararg
    .if (\number) % 3 == 0
    \macro  t0, t1, \others
    .elseif (\number) % 3 == 1
    \macro  t2, t3, \others
    .else
    \macro  t4, t5, \others
    .endif
.endm

.macro draw word, address, sampler
    \sampler \word, \address, BASE
.endm

.macro store word, address, unused
    sw      \word, 0(\address)
.endm

.macro start_block
    .set .Lstep, 0
.endm

.macro steps sampler, count
    .rept \count
    for_step .Lstep, draw, \sampler
    .if .Lstep >= 2
    for_step (.Lstep - 2), store
    .endif
    .set .Lstep, .Lstep + 1
    .endr
.endm

/* The two stores that are still due after step `last`. */
.macro catch_up last
    for_step (\last - 1), store
    for_step \last, store
.endm
