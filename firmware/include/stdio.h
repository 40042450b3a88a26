/* Standard input and output are the UART. */
#ifndef PQCORE_STDIO_H
#define PQCORE_STDIO_H

#include <stdarg.h>
#include <stddef.h>

#define EOF (-1)

int putchar(int c);
int puts(const char *text);

/* Waits for a byte. In simulation it returns EOF once the input has ended. */
int getchar(void);

/* All of C's integer, character, string and pointer conversions. Floating point prints as "?". */
int printf(const char *format, ...) __attribute__((format(printf, 1, 2)));
int vprintf(const char *format, va_list arguments);

#endif
