/* printf formats. uint32_t is an unsigned long to GCC and an unsigned int to Clang. */
#ifndef PQCORE_INTTYPES_H
#define PQCORE_INTTYPES_H

#include <stdint.h>

#ifdef __clang__
#define PQ_PRI32 ""
#else
#define PQ_PRI32 "l"
#endif

#define PRId8 "d"
#define PRIi8 "i"
#define PRIu8 "u"
#define PRIx8 "x"
#define PRIX8 "X"

#define PRId16 "d"
#define PRIi16 "i"
#define PRIu16 "u"
#define PRIx16 "x"
#define PRIX16 "X"

#define PRId32 PQ_PRI32 "d"
#define PRIi32 PQ_PRI32 "i"
#define PRIu32 PQ_PRI32 "u"
#define PRIx32 PQ_PRI32 "x"
#define PRIX32 PQ_PRI32 "X"

#define PRId64 "ll" "d"
#define PRIi64 "ll" "i"
#define PRIu64 "ll" "u"
#define PRIx64 "ll" "x"
#define PRIX64 "ll" "X"

#endif
