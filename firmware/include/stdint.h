/* The compiler's own. GCC's would look for a C library's, since programs compile as hosted. */
#pragma GCC system_header
#ifdef __clang__
#include_next <stdint.h>
#else
#include <stdint-gcc.h>
#endif
