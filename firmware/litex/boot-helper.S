/* boot_helper(r1, r2, r3, address): starts a program, which may have a stack anywhere. */
#include <pqcore_numbers.h>

    .text
    .globl boot_helper
boot_helper:
    csrw    PQ_CSR_STACK_LIMIT, zero
    jr      a3
