/* Thread-local variables work in main with no set-up. These give a task variables of its own. */
#ifndef PQCORE_THREAD_LOCALS_H
#define PQCORE_THREAD_LOCALS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

size_t pq_thread_locals_bytes(void);

/* Fills a block of that size with the variables' first values. Align the block as the most aligned
 * variable is, and keep its address in the task's tp register. */
void pq_thread_locals_start(void *block);

#ifdef __cplusplus
}
#endif

#endif
