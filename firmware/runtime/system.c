/* The UART, the finisher, and what happens before main and after a trap. */
#include "runtime.h"

#include <pqcore/stack.h>

REPLACEABLE int putchar(int c)
{
    while (!(UART[PQ_UART_STATUS] & PQ_UART_CAN_SEND)) {
    }
    UART[PQ_UART_DATA] = (uint8_t)c;
    return (uint8_t)c;
}

REPLACEABLE int getchar(void)
{
    return pq_receive();
}

static void put_text(const char *text)
{
    while (*text)
        putchar(*text++);
}

REPLACEABLE int puts(const char *text)
{
    put_text(text);
    return putchar('\n');
}

REPLACEABLE void exit(int status)
{
    pq_finish(status);
}

/* Without printf, so that a program that never prints does not carry it. */
static void put_hex(const char *label, uint32_t value)
{
    put_text(label);
    for (int shift = 28; shift >= 0; shift -= 4)
        putchar("0123456789abcdef"[value >> shift & 15]);
}

void pq_report_trap(uint32_t cause, uint32_t pc, uint32_t value)
{
    static const char *const names[] = {PQ_CAUSE_NAMES};
    const char *name = cause < sizeof names / sizeof *names ? names[cause] : "interrupt";
    put_text("\nunhandled trap: ");
    put_text(name ? name : "unknown");
    put_hex(", mcause 0x", cause);
    put_hex(", pc 0x", pc);
    put_hex(", mtval 0x", value);
    putchar('\n');
    pq_abandon(PQ_ABORT_STATUS);
}

REPLACEABLE void pq_fatal(const char *message)
{
    puts(message);
    pq_abandon(PQ_ABORT_STATUS);
}

void pq_core_check(void);

void pq_prepare(int core_is_ours)
{
    /* Plain RV32IM programs also run on other cores, with no stack guard. */
    if (core_is_ours || PQ_REQUIRED_EXTENSIONS != 0) {
        extern char __stack_limit[];
        pq_core_check();
        pq_guard_stack(__stack_limit);
    }

    extern void (*const __constructors_start[])(void), (*const __constructors_end[])(void);
    for (void (*const *each)(void) = __constructors_start; each < __constructors_end; each++)
        (*each)();
}
