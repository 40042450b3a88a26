/* The units are part of the core. `pqcore export` has another form of this file. */
#ifndef PQCORE_HOST_H
#define PQCORE_HOST_H

#define PQ_ON_HOST 0

#endif
