/* For a core on which one kernel for both steps would not pay. */
#include "mldsa_primitives.h"

void mldsa_intt_of_product(int32_t *w, const int32_t *a, const int32_t *v)
{
    mldsa_pointwise(w, a, v);
    mldsa_intt(w);
}
