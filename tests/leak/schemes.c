/* One parameter set, with everything marked that a cautious user would mark: every seed, and all of
 * the secret key. Then it branches on each thing that the library should have declared public. */
#include <pqcore.h>
#include <pqcore/hqc.h>
#include <pqcore/mldsa.h>
#include <pqcore/mlkem.h>
#include <pqcore/slhdsa.h>

#ifndef CALL
#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define CALL(name) JOIN(SET, _##name)
#define BYTES(name) JOIN(SET_IN_CAPITALS, _##name##_BYTES)
#endif

#ifndef OFFSET
#define OFFSET 0 /* of every buffer from a word's start */
#endif
#define BUFFER(name, size)                                                                         \
    static _Alignas(4) uint8_t name##_space[(size) + 4];                                           \
    uint8_t *const name = name##_space + OFFSET

static volatile uint32_t sink;

static void branch_on(const uint8_t *bytes, size_t count)
{
    while (count--)
        if (*bytes++ > 100)
            sink = count;
}

/* The test expects a leak here, as a sign that the library declared no more than it may. */
__attribute__((noinline)) static void branch_on_a_secret(const uint8_t *byte)
{
    if (*byte > 100)
        sink = 0;
}

int main(void)
{
    BUFFER(seed, 96);
    for (int i = 0; i < 96; i++)
        seed[i] = (uint8_t)(37 * i + 11);
    PQ_SECRET(seed, 96);

#ifdef KEM
    BUFFER(ek, BYTES(EK));
    BUFFER(dk, BYTES(DK));
    BUFFER(c, BYTES(CT));
    BUFFER(k, 32);
    BUFFER(again, 32);
    if (CALL(keygen)(ek, dk, seed))
        return 1;
    branch_on(ek, BYTES(EK));
    branch_on_a_secret(dk);
    PQ_SECRET(dk, BYTES(DK));
#ifdef SALTED
    if (CALL(encaps)(c, k, ek, seed + 32, seed + 64))
#else
    if (CALL(encaps)(c, k, ek, seed + 64))
#endif
        return 2;
    branch_on(c, BYTES(CT));
    branch_on_a_secret(k);
    if (CALL(decaps)(again, c, dk))
        return 3;
    branch_on_a_secret(again);
    PQ_PUBLIC(k, 32);
    PQ_PUBLIC(again, 32);
    return memcmp(k, again, 32) != 0;
#else
    BUFFER(pk, BYTES(PK));
    BUFFER(sk, BYTES(SK));
    BUFFER(sig, BYTES(SIG));
    BUFFER(message, 33);
    if (CALL(keygen)(pk, sk, seed))
        return 1;
    branch_on(pk, BYTES(PK));
    branch_on_a_secret(sk + SECRET_AT);
    PQ_SECRET(sk, BYTES(SK));
    PQ_SECRET(message, 33);
    if (CALL(sign)(sig, message, 33, NULL, 0, sk, seed + 64))
        return 2;
    branch_on(sig, BYTES(SIG));
    branch_on_a_secret(sk + SECRET_AT);
    branch_on_a_secret(message);
    PQ_PUBLIC(message, 33);
    return CALL(verify)(sig, BYTES(SIG), message, 33, NULL, 0, pk) != 0;
#endif
}
