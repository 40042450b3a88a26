/* picolibc's, but putchar and getchar stay functions, which a program can replace. */
#pragma once
#include_next <stdio.h>

#undef putchar
#undef getchar
