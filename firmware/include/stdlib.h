#ifndef PQCORE_STDLIB_H
#define PQCORE_STDLIB_H

#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

/* As on a host, the low 8 bits of the status are kept. There is no heap. */
__attribute__((noreturn)) void exit(int status);
__attribute__((noreturn)) void abort(void);

int abs(int value);

/* For test data. It is predictable, so never for a key. */
#define RAND_MAX 0x7FFFFFFF
int rand(void);
void srand(unsigned seed);

#endif
