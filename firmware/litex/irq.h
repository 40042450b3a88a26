/* LiteX's interrupt lines. Their mask and their state are two registers on the SoC's CSR bus. */
#ifndef PQCORE_LITEX_IRQ_H
#define PQCORE_LITEX_IRQ_H

#include <generated/csr.h>
#include <generated/soc.h>
#include <pqcore_numbers.h>
#include <system.h>

static inline unsigned int irq_getie(void)
{
    unsigned int status;
    __asm__ volatile("csrr %0, mstatus" : "=r"(status));
    return (status & PQ_MSTATUS_ENABLE) != 0;
}

static inline void irq_setie(unsigned int enable)
{
    if (enable)
        __asm__ volatile("csrsi mstatus, %0" : : "i"(PQ_MSTATUS_ENABLE) : "memory");
    else
        __asm__ volatile("csrci mstatus, %0" : : "i"(PQ_MSTATUS_ENABLE) : "memory");
}

static inline unsigned int irq_getmask(void) { return cpu_irq_mask_read(); }
static inline unsigned int irq_pending(void) { return cpu_irq_pending_read(); }

/* LiteX's drivers guard their data with the mask, so no access may move across this. */
static inline void irq_setmask(unsigned int mask)
{
    __asm__ volatile("" : : : "memory");
    cpu_irq_mask_write(mask);
    __asm__ volatile("" : : : "memory");
}

#endif
