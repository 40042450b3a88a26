/* A small printf. A program that may print floating point is linked with picolibc's instead. */
#include <stdbool.h>

#include "runtime.h"

struct conversion {
    bool left, zeros, alternate;
    char sign; /* shown before a number that is not negative */
    int width, precision;
    int bits; /* of an integer argument */
};

static int repeat(char c, int count)
{
    for (int i = 0; i < count; i++)
        putchar(c);
    return count > 0 ? count : 0;
}

static int put_field(const struct conversion *how, const char *prefix, int zeros, const char *text,
                     int length)
{
    int written = (int)strlen(prefix) + length;
    int padding = how->width - written - zeros;
    if (!how->left)
        written += repeat(' ', padding);
    while (*prefix)
        putchar(*prefix++);
    written += repeat('0', zeros);
    while (length--)
        putchar(*text++);
    return how->left ? written + repeat(' ', padding) : written;
}

/* Divides in place and returns the remainder, with no 64-bit division routine. */
static uint32_t take_digit(uint64_t *value, uint32_t base)
{
    uint32_t high = (uint32_t)(*value >> 32), low = (uint32_t)*value;
    if (high == 0) {
        uint32_t quotient = low / base;
        *value = quotient;
        return low - quotient * base;
    }
    uint32_t upper = high % base << 16 | low >> 16;
    uint32_t lower = upper % base << 16 | (low & 0xFFFF);
    *value = (uint64_t)(high / base) << 32 | (upper / base << 16 | lower / base);
    return lower % base;
}

static int put_integer(const struct conversion *how, char kind, uint64_t value)
{
    char sign[2] = {0};
    const char *prefix = sign;
    uint32_t base = kind == 'o' ? 8 : kind == 'x' || kind == 'X' || kind == 'p' ? 16 : 10;
    if (kind == 'd' || kind == 'i') {
        sign[0] = (int64_t)value < 0 ? '-' : how->sign;
        value = (int64_t)value < 0 ? -value : value;
    } else if (kind == 'p' || (base == 16 && how->alternate && value)) {
        prefix = kind == 'X' ? "0X" : "0x";
    }

    char digits[22], *end = digits + sizeof digits, *first = end;
    while (value)
        *--first = (kind == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[take_digit(&value, base)];

    int length = (int)(end - first), least = how->precision < 0 ? 1 : how->precision;
    if (how->zeros && !how->left && how->precision < 0 && how->width - (int)strlen(prefix) > least)
        least = how->width - (int)strlen(prefix);
    if (base == 8 && how->alternate && least <= length)
        least = length + 1;
    return put_field(how, prefix, least > length ? least - length : 0, first, length);
}

static int read_count(const char **format, va_list *arguments)
{
    if (**format == '*') {
        ++*format;
        return va_arg(*arguments, int);
    }
    int count = 0;
    while (**format >= '0' && **format <= '9')
        count = count * 10 + *(*format)++ - '0';
    return count;
}

/* Reads what lies between the % and the conversion letter. */
static struct conversion read_conversion(const char **format, va_list *arguments)
{
    struct conversion how = {.precision = -1, .bits = 32};
    for (;; ++*format) {
        if (**format == '-')
            how.left = true;
        else if (**format == '0')
            how.zeros = true;
        else if (**format == '#')
            how.alternate = true;
        else if (**format == '+' || **format == ' ')
            how.sign = how.sign == '+' ? '+' : **format;
        else
            break;
    }
    how.width = read_count(format, arguments);
    if (how.width < 0)
        how.left = true, how.width = -how.width;
    if (**format == '.') {
        ++*format;
        how.precision = read_count(format, arguments);
    }
    for (;; ++*format) {
        if (**format == 'h')
            how.bits /= 2;
        else if (**format == 'j' || (**format == 'l' && (*format)[1] == 'l'))
            how.bits = 64;
        else if (**format != 'l' && **format != 'z' && **format != 't')
            return how;
    }
}

static int put_argument(const struct conversion *how, char kind, va_list *arguments)
{
    switch (kind) {
    case 'd': case 'i': case 'u': case 'o': case 'x': case 'X': case 'p': {
        if (how->bits == 64)
            return put_integer(how, kind, va_arg(*arguments, uint64_t));
        int unused = 32 - how->bits;
        uint32_t top = va_arg(*arguments, uint32_t) << unused;
        bool is_signed = kind == 'd' || kind == 'i';
        return put_integer(how, kind, is_signed ? (uint64_t)((int32_t)top >> unused) : top >> unused);
    }
    case 's': {
        const char *text = va_arg(*arguments, const char *);
        text = text ? text : "(null)";
        int length = 0;
        while (length != how->precision && text[length])
            length++;
        return put_field(how, "", 0, text, length);
    }
    case 'c':
        kind = (char)va_arg(*arguments, int);
        break;
    case 'f': case 'F': case 'e': case 'E': case 'g': case 'G': case 'a': case 'A':
        (void)va_arg(*arguments, double);
        kind = '?';
        break;
    }
    return put_field(how, "", 0, &kind, 1);
}

REPLACEABLE int vprintf(const char *format, va_list arguments)
{
    va_list rest;
    va_copy(rest, arguments);
    int written = 0;
    for (; *format; format++) {
        if (*format != '%') {
            putchar(*format);
            written++;
            continue;
        }
        format++;
        struct conversion how = read_conversion(&format, &rest);
        if (!*format)
            break;
        written += put_argument(&how, *format, &rest);
    }
    va_end(rest);
    return written;
}

REPLACEABLE int printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int written = vprintf(format, arguments);
    va_end(arguments);
    return written;
}

/* `pqcore bench` links bench.S in its place. */
REPLACEABLE void pq_bench_report(const void *site, const char *name, uint32_t start, uint32_t stop)
{
    (void)site;
    printf("%s: %u cycles\n", name, (unsigned)(stop - start));
}
