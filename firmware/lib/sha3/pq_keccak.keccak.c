/* Saves the keccak unit's state, position and prefix. */
#include <pqcore/sha3.h>
#include <pqcore_isa.h>

#include "keccak_unit.h"

enum { POSITION = UNIT_WORDS, PREFIX, PREFIX_BYTES = 64 };
_Static_assert(4 * PREFIX + PREFIX_BYTES <= sizeof(pq_keccak_context), "it must hold all three");

void pq_keccak_save(pq_keccak_context *context)
{
    context->opaque[POSITION] = save_unit(context->opaque);
    keccak_recall();
    squeeze_words(context->opaque + PREFIX, PREFIX_BYTES);
    keccak_clear();
    keccak_keep();
}

void pq_keccak_restore(pq_keccak_context *context)
{
    keccak_clear();
    absorb_words(context->opaque + PREFIX, PREFIX_BYTES);
    keccak_keep();
    restore_unit(context->opaque, context->opaque[POSITION]);
    pq_wipe(context, sizeof *context);
}
