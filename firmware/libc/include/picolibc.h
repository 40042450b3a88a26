/* How picolibc is configured. Its own build would write this file; picolibc.h.in there explains each. */
#pragma once

#define _PICOLIBC__ 1
#define _PICOLIBC_MINOR__ 7
#define __PICOLIBC__ 1
#define __PICOLIBC_MINOR__ 7
#define __NEWLIB__ 4
#define __NEWLIB_MINOR__ 1

/* C and POSIX, but not the older Unix names, such as `index`, which programs use for their own. */
#if !defined _POSIX_C_SOURCE && !defined __STRICT_ANSI__
#define _POSIX_C_SOURCE 200809L
#endif

#define TINY_STDIO
#define _WANT_IO_C99_FORMATS
#define _WANT_IO_LONG_LONG
#define _IO_FLOAT_EXACT
#define _NANO_MALLOC
#define _PICO_EXIT
#define _LITE_EXIT
#define _RETARGETABLE_LOCKING /* see locks.c */
#define NEWLIB_GLOBAL_ERRNO
#define PREFER_SIZE_OVER_SPEED
#define _MB_LEN_MAX 1

#define _IEEE_LIBM
#define __OBSOLETE_MATH_FLOAT 1
#define __OBSOLETE_MATH_DOUBLE 1

#define _HAVE_ALIAS_ATTRIBUTE
#define _HAVE_ALLOC_SIZE
#define _HAVE_ATTRIBUTE_ALWAYS_INLINE
#define _HAVE_ATTRIBUTE_GNU_INLINE
#define _HAVE_BUILTIN_ADD_OVERFLOW
#define _HAVE_BUILTIN_ALLOCA
#define _HAVE_BUILTIN_EXPECT
#define _HAVE_BUILTIN_MUL_OVERFLOW
#define _HAVE_FORMAT_ATTRIBUTE
#define _HAVE_LONG_DOUBLE
#define _HAVE_WEAK_ATTRIBUTE
