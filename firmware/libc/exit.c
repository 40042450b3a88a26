/* exit, for a program that has handlers or destructors. The runtime's own only ends the run. */
#include <pqcore/fatal.h>
#include <pqcore/interrupts.h>

#include "../runtime/runtime.h"

/* On the heap, since each C++ object may add one. picolibc's list would drop all but 32. */
static struct handler {
    void (*function)(void *);
    void *argument;
    struct handler *earlier;
} *latest;

static int add(void (*function)(void *), void *argument)
{
    struct handler *handler = malloc(sizeof *handler);
    if (!handler)
        return -1;
    uint32_t state = pq_hold_interrupts();
    *handler = (struct handler){function, argument, latest};
    latest = handler;
    pq_release_interrupts(state);
    return 0;
}

REPLACEABLE int atexit(void (*function)(void))
{
    return add((void (*)(void *))function, NULL);
}

/* Compilers do not look at its result. */
REPLACEABLE int __cxa_atexit(void (*destructor)(void *), void *object, void *library)
{
    (void)library;
    if (add(destructor, object))
        pq_fatal("the heap has no room to note a destructor");
    return 0;
}

REPLACEABLE __attribute__((noreturn)) void _exit(int status)
{
    pq_finish(status);
}

REPLACEABLE void pq_abandon(int status)
{
    _exit(status);
}

REPLACEABLE void exit(int status)
{
    for (struct handler *each; (each = latest);) {
        latest = each->earlier;
        each->function(each->argument);
    }
    extern void (*const __fini_array_start[])(void), (*const __fini_array_end[])(void);
    for (void (*const *each)(void) = __fini_array_end; each > __fini_array_start;)
        (*--each)();
    _exit(status);
}
