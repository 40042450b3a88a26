/* With no keccak unit, a hash has no state outside registers and memory. */
#include <pqcore/sha3.h>

void pq_keccak_save(pq_keccak_context *context) { (void)context; }

void pq_keccak_restore(pq_keccak_context *context) { (void)context; }
