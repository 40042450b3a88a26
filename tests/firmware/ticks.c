/* Runs the library's functions under a timer: beside a handler, or as two tasks. */
#include <pqcore.h>
#include <pqcore/hqc.h>
#include <pqcore/mldsa.h>
#include <pqcore/mlkem.h>
#include <pqcore/sha2.h>
#include <pqcore/sha3.h>
#include <pqcore/slhdsa.h>

#define CLINT(offset) (*(volatile uint32_t *)(0x2000000 + (offset)))
#define NOW CLINT(0xBFF8)
#define ALARM CLINT(0x4000)
#define ALARM_HIGH CLINT(0x4004)

/* test_interrupts.py packs these, and has the same order of operations. */
typedef struct {
    uint32_t operation, length;
    uint8_t a[17088], b[2560], c[4096], out[8192];
} job;

static const uint8_t *entropy;

int pq_randombytes(uint8_t *out, size_t bytes)
{
    memcpy(out, entropy, bytes);
    return 0;
}

static int perform(job *j)
{
    shake_context context;
    sha2_context sha2;
    mldsa_mu_context stream;
    switch (j->operation) {
    case 0: sha3_256(j->out, j->a, j->length); return 0;
    case 1: shake128(j->out, 1000, j->a + 1, j->length - 1); return 0;
    case 2:
        shake256_init(&context);
        shake_absorb(&context, j->a, 7);
        shake_absorb(&context, j->a + 7, j->length - 7);
        shake_squeeze(&context, j->out, 3);
        shake_squeeze(&context, j->out + 3, 297);
        shake_wipe(&context);
        return 0;
    case 3: return mlkem512_keygen(j->out, j->out + MLKEM512_EK_BYTES, j->a);
    case 4: return mlkem512_encaps(j->out + 32, j->out, j->b, j->a);
    case 5: return mlkem512_decaps(j->out, j->a, j->b);
    case 6: return mldsa44_keygen(j->out, j->out + MLDSA44_PK_BYTES, j->a);
    case 7: return mldsa44_sign(j->out, j->a, j->length, NULL, 0, j->b, NULL);
    case 8: return mldsa44_verify(j->a, j->length, j->c, 4096, NULL, 0, j->b);
    case 9: return slhdsa_shake_128f_keygen(j->out, j->out + 32, j->a);
    case 10: return slhdsa_shake_128f_verify(j->a, j->length, j->c, 4096, NULL, 0, j->b);
    case 11: return hqc1_v51_keygen(j->out, j->out + HQC1_V51_EK_BYTES, j->a);
    case 12: return hqc1_v51_encaps(j->out + 32, j->out, j->b, j->a, j->c);
    case 13: return hqc1_v51_decaps(j->out, j->a, j->b);
    case 14: sha2_256(j->out, j->a, j->length); return 0;
    case 15:
        sha2_512_init(&sha2);
        sha2_absorb(&sha2, j->a, 7);
        sha2_absorb(&sha2, j->a + 7, j->length - 7);
        sha2_finalize(&sha2, j->out);
        return 0;
    default:
        entropy = j->c;
        mldsa44_mu_init(&stream, j->a + j->length, NULL, 0);
        mldsa_mu_update(&stream, j->a, 7);
        mldsa_mu_update(&stream, j->a + 7, j->length - 7);
        mldsa_mu_final(&stream, j->out);
        return mldsa44_sign_mu_random(j->out, j->out, j->b);
    }
}

enum { SPOIL_UNITS, CALL, SWITCH_TASKS, NOTHING };
typedef struct {
    uint32_t mode, period, most_calls;     /* given */
    uint32_t ticks, longest_wait, status;  /* measured */
    uint32_t sparse_was_taken;             /* how often, when another caller came in */
    uint32_t registers[32], stack[1024 * 12];
} plan;

void tick_entry(void);
int call_and_look(int function(void), uint32_t registers[32]);

static plan *p;
static job *jobs;
static uint32_t random_state = 1, other_stack[16 * 1024], *other_frame;
static volatile int other_is_done;

static void set_alarm(void)
{
    random_state = random_state * 1664525 + 1013904223;
    ALARM = NOW + 60 + (random_state >> 16) * p->period / 65536;
}

/* What any other user of a unit might do. */
static void spoil_units(void)
{
#ifdef HAS_KECCAK
    keccak_absorb(random_state);
    keccak_permute();
    keccak_seek(random_state);
#endif
#ifdef PQ_HAS_KECCAK_KEEP
    keccak_keep();
    keccak_tally(random_state);
#endif
#ifdef PQ_HAS_SPARSE_CLAIM
    if (sparse_claim()) {
        sparse_start(random_state);
        sparse_dense(random_state);
        sparse_term(random_state, ~random_state);
        sparse_window(1);
        sparse_release();
    }
#endif
#ifdef HAS_KARATS
    karats_1(random_state, ~random_state);
    karats_2(random_state, random_state);
    karats_3(random_state, 5);
#endif
}

uint32_t *on_tick(uint32_t *frame)
{
    const uint32_t wait = NOW - ALARM;
    p->longest_wait = wait > p->longest_wait ? wait : p->longest_wait;
    p->ticks++;
    if (p->mode == SPOIL_UNITS)
        spoil_units();
    const int calls = p->mode == CALL && p->ticks <= p->most_calls;
#ifdef PQ_HAS_SPARSE_CLAIM
    if (sparse_claim())
        sparse_release();
    else
        p->sparse_was_taken += calls || p->mode == SWITCH_TASKS;
#endif
    if (calls)
        p->status |= perform(jobs + 1);
    if (p->mode == SWITCH_TASKS) {
        uint32_t *const resumed = other_frame;
        other_frame = frame;
        frame = resumed;
    }
    set_alarm();
    return frame;
}

static void other_task(void)
{
    if (perform(jobs + 1))
        p->status = 1;
    other_is_done = 1;
    for (;;)
        ALARM = NOW;
}

static int first_task(void) { return perform(jobs); }

void run(plan *given, job two_jobs[2])
{
    p = given, jobs = two_jobs;
    other_frame = other_stack + sizeof other_stack / 4 - 32;
    other_frame[0] = (uintptr_t)other_task;
    set_alarm();
    ALARM_HIGH = 0;
    __asm__ volatile("csrw mtvec, %0; csrw mie, %1; csrsi mstatus, 8" ::"r"(tick_entry), "r"(0x80) : "memory");
    const int status = call_and_look(first_task, p->registers);

    const uint32_t *const dead = (const uint32_t *)p->registers[2] - sizeof p->stack / 4;
    for (size_t i = 0; p->mode == NOTHING && i < sizeof p->stack / 4; i++)
        p->stack[i] = ((const volatile uint32_t *)dead)[i];
    set_alarm();
    __asm__ volatile("csrsi mstatus, 8" ::: "memory");
    while (p->mode == SWITCH_TASKS && !other_is_done)
        ALARM = NOW;
    __asm__ volatile("csrci mstatus, 8" ::: "memory");
    p->status |= status;
}
