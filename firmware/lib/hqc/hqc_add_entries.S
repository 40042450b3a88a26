#define MASK a6

.macro make_mask
    addi    MASK, MASK, -1
    srai    MASK, MASK, 31
.endm

.macro offer sum, word
    and     \word, \word, MASK
    xor     \sum, \sum, \word
.endm

#include "hqc_entries.h"
