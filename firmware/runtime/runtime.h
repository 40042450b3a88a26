/* Shared by the runtime's own files. */
#ifndef PQCORE_RUNTIME_H
#define PQCORE_RUNTIME_H

#include <pqcore.h>
#include <pqcore/fatal.h>
#include <pqcore_platform.h>

/* A program's own function of the same name wins. */
#define REPLACEABLE __attribute__((weak))

#define BEFORE_CONSTRUCTORS(function) \
    __attribute__((used, section(".preinit_array"))) static void (*function##_entry)(void) = function

#define UART ((volatile uint8_t *)PQ_UART_BASE)
#define FINISHER (*(volatile uint32_t *)PQ_FINISHER_BASE)

static inline int pq_receive(void)
{
    for (;;) {
        uint8_t status = UART[PQ_UART_STATUS];
        if (status & PQ_UART_RECEIVED) {
            if (status & PQ_UART_OVERRUN)
                pq_fatal("\ninput was lost, because it came faster than the program read it. "
                         "Send less at a time, or lower the baud rate.");
            return UART[PQ_UART_DATA];
        }
        if (status & PQ_UART_BREAK)
            return EOF;
    }
}

__attribute__((noreturn, always_inline)) static inline void pq_finish(int status)
{
    while (!(UART[PQ_UART_STATUS] & PQ_UART_IDLE)) {
    }
    uint32_t code = (uint8_t)status;
    FINISHER = code ? code << 16 | PQ_FINISHER_FAIL : PQ_FINISHER_PASS;
    for (;;) {
    }
}

/* As exit, for a program that has failed: no exit handler or destructor runs. */
__attribute__((noreturn)) void pq_abandon(int status);

#endif
