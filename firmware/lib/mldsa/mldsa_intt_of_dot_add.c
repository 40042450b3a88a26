/* For a core on which one kernel for both steps would not pay. */
#include "mldsa_primitives.h"

void mldsa_intt_of_dot_add(int32_t *w, const int32_t *a, const int32_t *v)
{
    mldsa_dot_add(w, a, v);
    mldsa_intt(w);
}
