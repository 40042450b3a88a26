/* Linked with picolibc's exit, which runs the handlers and destructors and then comes here. */
#include "../runtime/runtime.h"

REPLACEABLE __attribute__((noreturn)) void _exit(int status)
{
    pq_finish(status);
}

REPLACEABLE void pq_abandon(int status)
{
    _exit(status);
}
