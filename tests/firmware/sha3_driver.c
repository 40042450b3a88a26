/* What test_sha3.py runs on the core. */
#include <pqcore.h>
#include <pqcore/sha3.h>

#define CLINT(offset) (*(volatile uint32_t *)(0x2000000 + (offset)))

/* A job is a function's number, two offsets and lengths, and the size of a piece (0: one call). */
typedef struct {
    uint32_t function, in, inlen, out, outlen, piece;
} job;

static void (*const digests[])(uint8_t *, const uint8_t *, size_t) = {sha3_224, sha3_256, sha3_384,
                                                                      sha3_512};
static void (*const inits[])(sha3_context *) = {sha3_224_init, sha3_256_init, sha3_384_init,
                                                sha3_512_init};

static size_t piece_at(const job *j, size_t at, size_t length)
{
    return length - at < j->piece ? length - at : j->piece;
}

static void run_job(const job *j, const uint8_t *in, uint8_t *out)
{
    if (!j->piece && j->function < 4) {
        digests[j->function](out, in, j->inlen);
    } else if (!j->piece) {
        (j->function == 4 ? shake128 : shake256)(out, j->outlen, in, j->inlen);
    } else if (j->function < 4) {
        sha3_context context;
        inits[j->function](&context);
        for (size_t at = 0; at < j->inlen; at += j->piece)
            sha3_absorb(&context, in + at, piece_at(j, at, j->inlen));
        sha3_finalize(&context, out);
    } else {
        shake_context context;
        (j->function == 4 ? shake128_init : shake256_init)(&context);
        for (size_t at = 0; at < j->inlen; at += j->piece)
            shake_absorb(&context, in + at, piece_at(j, at, j->inlen));
        shake_finalize(&context);
        for (size_t at = 0; at < j->outlen; at += j->piece)
            shake_squeeze(&context, out + at, piece_at(j, at, j->outlen));
        shake_wipe(&context);
    }
}

void run_jobs(const job *jobs, size_t count, const uint8_t *in, uint8_t *out)
{
    for (const job *j = jobs; j != jobs + count; j++)
        run_job(j, in + j->in, out + j->out);
}

static uint32_t any_of(const uint32_t *words, size_t count)
{
    uint32_t bits = 0;
    while (count--)
        bits |= *words++;
    return bits;
}

static uint32_t left_in_unit(void)
{
    static pq_keccak_context unit;
    pq_keccak_save(&unit);
    return any_of(unit.opaque, 52);
}

/* Four hashes of 200 bytes, whose calls alternate. Gives zero if none left anything behind. */
uint32_t interleave(const uint8_t *in, uint8_t out[4][200])
{
    sha3_context digest;
    shake_context stream, copy;
    uint32_t left = 0;
#define CHECKED(call) (call, left |= left_in_unit())
    CHECKED(sha3_384_init(&digest));
    CHECKED(shake128_init(&stream));
    for (int at = 0; at < 200; at += 50) {
        CHECKED(sha3_absorb(&digest, in + at, 50));
        CHECKED(shake_absorb(&stream, in + at, 50));
    }
    CHECKED(shake_finalize(&stream));
    copy = stream;
    CHECKED(shake_squeeze(&stream, out[0], 7));
    CHECKED(shake256(out[1], 200, in, 200));
    CHECKED(shake_squeeze(&copy, out[2], 200));
    CHECKED(sha3_finalize(&digest, out[3]));
    CHECKED(shake_squeeze(&stream, out[0] + 7, 193));
    CHECKED(shake_wipe(&stream));
    return left | any_of(digest.opaque, 50) | any_of(stream.opaque, 50);
}

/* Copies out the stack that one hash has used. */
void dead_stack(const uint8_t *in, uint8_t *out, uint32_t stack[256])
{
    const volatile uint32_t *sp;
    __asm__ volatile("mv %0, sp" : "=r"(sp));
    shake256(out, 32, in, 32);
    for (int i = 0; i < 256; i++)
        stack[i] = sp[i - 256];
}

static volatile uint32_t interrupts, saves;
static uint8_t *inner;

__attribute__((interrupt, aligned(4))) static void handler(void)
{
    pq_keccak_context context;
    CLINT(0x4004) = -1;
    if (saves)
        pq_keccak_save(&context);
    sha3_256(inner, inner, 32);
    if (saves)
        pq_keccak_restore(&context);
    interrupts++;
}

/* Hashes `count` times, each interrupted `step` cycles later than the last. */
void interrupted(const uint8_t *in, uint8_t out[][200], uint8_t chain[32], uint32_t count,
                 uint32_t step, uint32_t save)
{
    inner = chain, saves = save;
    CLINT(0x4004) = -1;
    __asm__ volatile("csrw mtvec, %0; csrw mie, %1; csrsi mstatus, 8" ::"r"(handler), "r"(0x80));
    for (uint32_t i = 0; i < count; i++) {
        CLINT(0x4000) = CLINT(0xBFF8) + i * step;
        CLINT(0x4004) = 0;
        shake128(out[i], 200, in + 1, 199);
        while (interrupts == i) {}
    }
}
