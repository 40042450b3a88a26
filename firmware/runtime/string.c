/* <string.h>. */
#include "../lib/by_words.h"
#include "runtime.h"

REPLACEABLE void *memcpy(void *to, const void *from, size_t length)
{
    return copy_by_words(to, from, length);
}

REPLACEABLE void *memmove(void *to, const void *from, size_t length)
{
    uint8_t *out = to;
    const uint8_t *in = from;
    if ((uintptr_t)out - (uintptr_t)in >= length) {
        while (length--)
            *out++ = *in++;
    } else {
        while (length--)
            out[length] = in[length];
    }
    return to;
}

REPLACEABLE void *memset(void *to, int value, size_t length)
{
    return fill_by_words(to, value, length);
}

REPLACEABLE int memcmp(const void *a, const void *b, size_t length)
{
    for (const uint8_t *x = a, *y = b; length--; x++, y++)
        if (*x != *y)
            return *x - *y;
    return 0;
}

REPLACEABLE void *memchr(const void *bytes, int value, size_t length)
{
    for (const uint8_t *at = bytes; length--; at++)
        if (*at == (uint8_t)value)
            return (void *)at;
    return NULL;
}

REPLACEABLE size_t strlen(const char *text)
{
    const char *end = text;
    while (*end)
        end++;
    return (size_t)(end - text);
}

REPLACEABLE int strncmp(const char *a, const char *b, size_t length)
{
    for (; length--; a++, b++)
        if (*a != *b || !*a)
            return (uint8_t)*a - (uint8_t)*b;
    return 0;
}

REPLACEABLE int strcmp(const char *a, const char *b)
{
    return strncmp(a, b, SIZE_MAX);
}

REPLACEABLE char *strcpy(char *to, const char *from)
{
    return memcpy(to, from, strlen(from) + 1);
}

REPLACEABLE char *strncpy(char *to, const char *from, size_t length)
{
    for (char *out = to; length--; out++)
        if ((*out = *from))
            from++;
    return to;
}

REPLACEABLE char *strncat(char *to, const char *from, size_t length)
{
    char *out = to + strlen(to);
    while (length-- && *from)
        *out++ = *from++;
    *out = '\0';
    return to;
}

REPLACEABLE char *strcat(char *to, const char *from)
{
    return strncat(to, from, SIZE_MAX);
}

REPLACEABLE char *strchr(const char *text, int c)
{
    return memchr(text, c, strlen(text) + 1);
}

REPLACEABLE char *strrchr(const char *text, int c)
{
    for (size_t at = strlen(text) + 1; at--;)
        if (text[at] == (char)c)
            return (char *)text + at;
    return NULL;
}

REPLACEABLE char *strstr(const char *text, const char *part)
{
    size_t length = strlen(part);
    do {
        if (strncmp(text, part, length) == 0)
            return (char *)text;
    } while (*text++);
    return NULL;
}
