/* Steps of a Winternitz chain, whose prefix and value are in the wide unit. */
#include "slhdsa_node.h"

.macro steps n, step, end
    bgeu    \step, \end, 2f
1:  .if \n == 16
    keccak.chain16 \step
    .elseif \n == 24
    keccak.chain24 \step
    .else
    keccak.chain32 \step
    .endif
    addi    \step, \step, 1
    bltu    \step, \end, 1b
2:
.endm
