/* The small parts of <stdlib.h> and <assert.h>. */
#include <assert.h>

#include "runtime.h"

static uint64_t random_state = 1;

REPLACEABLE int abs(int value)
{
    return value < 0 ? -value : value;
}

REPLACEABLE void srand(unsigned seed)
{
    random_state = seed;
}

REPLACEABLE int rand(void)
{
    random_state = random_state * 6364136223846793005u + 1;
    return (int)(random_state >> 33);
}

REPLACEABLE void abort(void)
{
    pq_abandon(134); /* as a shell reports SIGABRT */
}

void pq_assert_failed(const char *condition, const char *file, int line)
{
    printf("%s:%d: assertion failed: %s\n", file, line, condition);
    abort();
}
