/* The Reed-Solomon code, with four products in one instruction. */
#include <pqcore_isa.h>

#include "hqc_reed_solomon.h"

static uint32_t times(uint32_t a, uint32_t b) { return hqc_mul4(a, b); }
