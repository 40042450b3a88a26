/* Thread-local variables. The linker script marks their first values, and a block for main. */
#include <pqcore/thread_locals.h>

#include "../runtime/runtime.h"

extern char __tdata_start[], __tdata_end[], __tls_block[], __tls_block_end[];

/* GNU ld would drop an empty .tdata, and misplace those marks. */
__attribute__((used, section(".tdata.pq_anchor"))) static _Thread_local char anchor = 1;

size_t pq_thread_locals_bytes(void)
{
    return (size_t)(__tls_block_end - __tls_block);
}

void pq_thread_locals_start(void *block)
{
    memset(block, 0, pq_thread_locals_bytes());
    memcpy(block, __tdata_start, (size_t)(__tdata_end - __tdata_start));
}

static void start_main_thread(void)
{
    pq_thread_locals_start(__tls_block);
    __asm__ volatile("mv tp, %0" : : "r"(__tls_block) : "memory");
}
BEFORE_CONSTRUCTORS(start_main_thread);
