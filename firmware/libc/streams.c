/* stdin, stdout and stderr are all the UART, with no buffer. */
#include "../runtime/runtime.h"

static int put(char c, FILE *stream)
{
    (void)stream;
    return putchar((unsigned char)c) == EOF ? _FDEV_ERR : 0;
}

/* getchar comes through the stream, so that it sees a byte that scanf or ungetc has put back. */
static int read_stream(void)
{
    return fgetc(stdin);
}
REPLACEABLE int getchar(void) __attribute__((alias("read_stream")));

/* A program's own getchar feeds the stream instead. */
static int get(FILE *stream)
{
    (void)stream;
    int (*volatile linked)(void) = getchar;
    int c = linked == read_stream ? pq_receive() : linked();
    return c == EOF ? _FDEV_EOF : c;
}

static FILE input = FDEV_SETUP_STREAM(NULL, get, NULL, _FDEV_SETUP_READ);
static FILE output = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);

REPLACEABLE FILE *const stdout = &output;
REPLACEABLE FILE *const stderr = &output;
REPLACEABLE FILE *const stdin = &input;
