/* What LiteX's libraries and BIOS expect of every CPU. */
#ifndef PQCORE_LITEX_SYSTEM_H
#define PQCORE_LITEX_SYSTEM_H

#ifdef __cplusplus
extern "C" {
#endif

static inline void flush_cpu_icache(void) { __asm__ volatile("fence.i" : : : "memory"); }
static inline void flush_cpu_dcache(void) {} /* there is none */

void flush_l2_cache(void);
void busy_wait(unsigned int ms);
void busy_wait_us(unsigned int us);

#ifdef __cplusplus
}
#endif

#endif
