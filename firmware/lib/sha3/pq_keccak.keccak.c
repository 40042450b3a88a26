/* Saves the keccak unit's state and position. */
#include <pqcore/sha3.h>
#include <pqcore_isa.h>

#include "keccak_unit.h"

void pq_keccak_save(pq_keccak_context *context)
{
    context->opaque[UNIT_WORDS] = save_unit(context->opaque);
}

void pq_keccak_restore(pq_keccak_context *context)
{
    restore_unit(context->opaque, 0);
    keccak_seek(context->opaque[UNIT_WORDS]);
    pq_wipe(context, sizeof *context);
}
