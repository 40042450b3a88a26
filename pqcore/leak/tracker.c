/* Follows secrets through the instructions that an engine has retired. tracker.py is its other half:
 * that decodes each instruction once, and deals with marks and leaks.
 *
 * It has registers and a RAM of its own, since the engine's are by now far ahead. Beside each value
 * is a mask of its secret bits, and a set of the PQ_SECRET marks that those came from. */
#include <string.h>

#include "unit_bench.h"

#include "rules.h"

/* decoding.py and tracker.py have these types too, and sim/record.py has `brief`. */
enum action { UNKNOWN, COMPUTES, BRANCHES, JUMPS, LOADS, STORES, SWAPS_CSR, MERGES_CSR, SETS_UP, RETURNS,
              USES_UNIT, MARKS, GIVES_PUBLIC };
enum stop { AT_END, TO_DECODE, FOR_UNIT, AT_MARK, AT_LEAK, STUCK };
enum { MEPC, MCAUSE, MTVAL, MSCRATCH }; /* the CSRs that only keep a value */

struct brief {
    uint32_t cycle, pc, word, results[2], trap, valid;
};

struct decoded {
    uint32_t word, immediate;
    uint16_t op;    /* in its unit */
    uint8_t action;
    uint8_t detail; /* its rule, its size in bytes, its CSR, its unit, or what SETS_UP leaks as */
    uint8_t sources[3], destinations[2];
    uint8_t is_signed, keeps_state, has_public_result;
};

struct tracked {
    struct word word;
    uint64_t marks;
};

struct tracker {
    struct tracked registers[32], csrs[4];
    uint32_t ram_base, ram_size, timer_base, timer_size;
    uint8_t *values, *secrets;
    uint64_t *marks;         /* for each byte. They mean nothing for a public one. */
    struct decoded *decoded; /* for each word */
    struct unit *units[256], *running;
    uint64_t marks_read, jumps;

    uint64_t leaked_marks;
    uint32_t leaks, next; /* `next` counts through the batch */
};

static struct tracked load(struct tracker *t, uint32_t address, uint32_t size)
{
    struct tracked x = {0};
    const uint32_t offset = address - t->ram_base;
    for (uint32_t n = 0; n < size && offset < t->ram_size; n++) {
        x.word.value |= (uint32_t)t->values[offset + n] << 8 * n;
        x.word.secret |= (uint32_t)t->secrets[offset + n] << 8 * n;
        x.marks |= t->secrets[offset + n] ? t->marks[offset + n] : 0;
    }
    t->marks_read |= x.marks;
    return x;
}

static void store(struct tracker *t, uint32_t address, uint32_t size, struct tracked x)
{
    const uint32_t offset = address - t->ram_base;
    for (uint32_t n = 0; n < size && offset < t->ram_size; n++) {
        t->values[offset + n] = (uint8_t)(x.word.value >> 8 * n);
        if ((t->secrets[offset + n] = (uint8_t)(x.word.secret >> 8 * n)))
            t->marks[offset + n] = x.marks;
    }
}

static void leak_if(struct tracker *t, uint32_t is_secret, uint32_t kinds, uint64_t marks)
{
    if (is_secret)
        t->leaks |= kinds, t->leaked_marks |= marks;
}

static struct word access_for_unit(void *tracker, uint32_t address, int is_write, struct word written)
{
    struct tracker *const t = tracker;
    if (is_write) {
        store(t, address & ~3u, 4, (struct tracked){written, t->running->marks});
        return (struct word){0};
    }
    const struct tracked x = load(t, address & ~3u, 4);
    t->running->marks |= x.marks;
    return x.word;
}

/* It gives AT_END if all went well. */
static enum stop use_unit(struct tracker *t, const struct decoded *d, const struct brief *retired,
                          struct tracked results[2])
{
    struct command command = {.op = d->op, .immediate = d->immediate, .access = access_for_unit, .tracker = t};
    uint64_t marks = 0;
    for (int n = 0; n < 3; n++)
        command.sources[n] = t->registers[d->sources[n]].word, marks |= t->registers[d->sources[n]].marks;
    if (!marks && !d->keeps_state)
        return AT_END;
    struct unit *const unit = t->running = t->units[d->detail];
    if (!unit)
        return FOR_UNIT;
    if (d->keeps_state)
        unit->idle_until(unit, retired->cycle);
    const int is_another = marks && marks != unit->latest_marks;
    if (!d->keeps_state || (is_another && !unit->keeps_a_secret(unit)))
        unit->marks = 0;
    unit->marks |= marks, unit->latest_marks = is_another ? marks : unit->latest_marks;
    if (!unit->run(unit, &command))
        return STUCK;
    leak_if(t, command.leaks, command.leaks, unit->marks);
    for (int n = 0; n < 2; n++) {
        /* An answer that depends on the unit's timing could be any of its secrets. */
        const int is_timed = command.leaks & WAIT || command.results[n].value != retired->results[n];
        results[n].word.secret = is_timed && unit->marks ? UINT32_MAX : command.results[n].secret;
        results[n].marks = unit->marks;
    }
    return AT_END;
}

static void follow_base(struct tracker *t, const struct decoded *d, int traps, struct tracked *result)
{
    struct tracked a = t->registers[d->sources[0]], b = t->registers[d->sources[1]];
    const uint32_t address = a.word.value + d->immediate;
    switch (d->action) {
    case COMPUTES:
        b.word.value |= d->immediate; /* one of the two is zero */
        result->word.secret = secret_bits(d->detail, a.word, b.word), result->marks = a.marks | b.marks;
        break;
    case BRANCHES:
        leak_if(t, secret_bits(d->detail, a.word, b.word), BRANCH, a.marks | b.marks);
        break;
    case RETURNS:
        a = t->csrs[MEPC];
        __attribute__((fallthrough));
    case JUMPS:
        leak_if(t, a.word.secret, JUMP, a.marks);
        t->jumps++;
        break;
    case LOADS:
        leak_if(t, a.word.secret, ADDRESS, a.marks);
        if (!traps) {
            const uint32_t unused = 32 - 8 * d->detail;
            *result = load(t, address, d->detail);
            const uint32_t top = (a.word.secret ? UINT32_MAX : result->word.secret) << unused;
            result->word.secret = d->is_signed ? (uint32_t)((int32_t)top >> unused) : top >> unused;
            result->marks |= a.marks;
        }
        break;
    case STORES:
        leak_if(t, a.word.secret, ADDRESS, a.marks);
        leak_if(t, address - t->timer_base < t->timer_size ? b.word.secret : 0, WAIT, b.marks);
        if (!traps)
            store(t, address, d->detail, b);
        break;
    case SWAPS_CSR:
    case MERGES_CSR:
        *result = t->csrs[d->detail];
        if (d->action == MERGES_CSR)
            a.word.secret |= result->word.secret, a.marks |= result->marks;
        t->csrs[d->detail] = a;
        break;
    case SETS_UP: /* any other CSR decides when a trap is taken, or where it goes */
        leak_if(t, a.word.secret, d->detail, a.marks);
        break;
    }
}

/* It gives AT_END if the instruction is done and tracker.py need not see it. */
static enum stop follow(struct tracker *t, const struct brief *retired)
{
    static const struct decoded nothing = {.action = GIVES_PUBLIC}; /* for an interrupt or a bad fetch */
    const struct decoded *const d = retired->word ? &t->decoded[(retired->pc - t->ram_base) / 4] : &nothing;
    if (d->action == UNKNOWN || d->word != retired->word)
        return TO_DECODE;

    /* An instruction that traps has no effect, but a secret may be why it traps. */
    struct tracked results[2] = {0};
    t->leaks = 0, t->leaked_marks = 0;
    if (d->action == USES_UNIT) {
        const enum stop stop = use_unit(t, d, retired, results);
        if (stop != AT_END)
            return stop;
    } else {
        follow_base(t, d, retired->trap, results);
    }
    if (retired->trap) {
        t->csrs[MEPC] = t->csrs[MCAUSE] = t->csrs[MTVAL] = (struct tracked){0};
        t->jumps++;
    }
    if (d->has_public_result)
        results[0].word.secret = 0;
    for (int n = 0; n < 2 && !retired->trap; n++) {
        const struct word word = {retired->results[n], results[n].word.secret};
        if (d->destinations[n])
            t->registers[d->destinations[n]] = (struct tracked){word, word.secret ? results[n].marks : 0};
    }
    return t->leaks ? AT_LEAK : d->action == MARKS ? AT_MARK : AT_END;
}

/* It stops with `next` at an instruction that tracker.py must see. */
EXPORT enum stop pq_follow(struct tracker *t, const struct brief *batch, uint32_t count)
{
    for (; t->next < count; t->next++) {
        const enum stop stop = batch[t->next].valid ? follow(t, &batch[t->next]) : AT_END;
        if (stop != AT_END)
            return stop;
    }
    return AT_END;
}

/* Makes bytes of RAM wholly secret, or public if there are no marks. */
EXPORT void pq_declare(struct tracker *t, uint32_t address, uint32_t size, uint64_t marks)
{
    const uint32_t offset = address - t->ram_base;
    memset(t->secrets + offset, marks ? 0xFF : 0, size);
    for (uint32_t n = 0; marks && n < size; n++)
        t->marks[offset + n] = marks;
}

EXPORT uint32_t pq_secret_bits(enum rule rule, uint32_t a, uint32_t secret_a, uint32_t b, uint32_t secret_b)
{
    return secret_bits(rule, (struct word){a, secret_a}, (struct word){b, secret_b});
}
