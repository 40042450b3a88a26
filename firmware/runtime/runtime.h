/* Shared by the runtime's own files. */
#ifndef PQCORE_RUNTIME_H
#define PQCORE_RUNTIME_H

#include <pqcore.h>
#include <pqcore_platform.h>

/* A program's own function of the same name wins. */
#define REPLACEABLE __attribute__((weak))

#endif
