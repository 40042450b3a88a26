/* The Reed-Muller code, with a peak that has the next index in its low byte. */
#include <pqcore_isa.h>

#define with_low(peak, both, index) hqc_peak_low(peak, both)
#define with_high(peak, both, index) hqc_peak_high(peak, both)
#define moved(peak, step) ((peak) + (uint32_t)(step))
#define rank_of(peak) ((peak) >> 8)

#include "hqc_reed_muller.h"
