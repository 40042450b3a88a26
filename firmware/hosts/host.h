/* The units are a coprocessor of another core, so the library uses no CSR except in its hooks. */
#ifndef PQCORE_HOST_H
#define PQCORE_HOST_H

#define PQ_ON_HOST 1

#endif
