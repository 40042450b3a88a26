/* Runs one instruction at a time on a unit and its shadow. top.c is the Socket of unit_circuit.py.
 *
 * A secret may go anywhere inside the unit. It leaks if it reaches the handshake, or the address on
 * a coprocessor's port. */
#include <stdlib.h>
#include <string.h>

#include "top.c"
#include "unit_bench.h"

struct bench {
    struct unit unit;
    struct circuit top, copy;
    uint32_t cycle; /* of the program's run. It gets ahead while the unit works. */
};

static void present(struct circuit *c, const struct command *x, int is_valid)
{
    c->i_valid = is_valid, c->i_op = x->op, c->i_immediate = x->immediate;
    c->i_a = x->sources[0].value, c->i_secret_a = x->sources[0].secret;
    c->i_b = x->sources[1].value, c->i_secret_b = x->sources[1].secret;
    c->i_c = x->sources[2].value, c->i_secret_c = x->sources[2].secret;
    c->i_read_data = c->i_secret_read_data = 0;
}

static __attribute__((noinline)) void step(struct circuit *c)
{
    tick(c);
    spoil_memories(c);
}

static void serve_memory(struct circuit *c, struct command *x)
{
    if (c->o_secret_address || c->o_secret_write)
        x->leaks |= ADDRESS;
    const struct word written = {c->o_write_data, c->o_secret_write_data};
    const struct word read = x->access(x->tracker, c->o_address, c->o_write, written);
    c->i_read_data = read.value, c->i_secret_read_data = c->o_secret_address ? UINT32_MAX : read.secret;
}

/* It goes on until the unit is idle again, so work in the background counts as this instruction's. */
static int run(struct unit *unit, struct command *x)
{
    struct bench *const bench = (struct bench *)unit;
    struct circuit *const c = &bench->top;
    enum { OFFERING, ANSWERING, WORKING } phase = OFFERING;
    present(c, x, 1);
    for (uint32_t cycle = 0; cycle < MAX_CYCLES; cycle++) {
        step(c);
        bench->cycle += phase != OFFERING;
        if (c->o_secret_done | c->o_secret_busy | c->o_secret_request)
            x->leaks |= WAIT;
        if (phase == OFFERING) {
            x->leaks |= (c->o_secret_ready ? WAIT : 0) | (c->o_secret_illegal ? TRAP : 0);
            if (c->o_ready || c->o_illegal) {
                present(c, &(struct command){0}, 0);
                bench->cycle++;
                phase = c->o_illegal ? WORKING : ANSWERING;
            }
        }
        if (phase == ANSWERING && c->o_done) {
            x->results[0] = (struct word){c->o_first, c->o_secret_first};
            x->results[1] = (struct word){c->o_second, c->o_secret_second};
            phase = WORKING;
        }
        if (c->o_request) {
            serve_memory(c, x);
        } else if (phase == WORKING && !c->o_busy) {
            if (x->leaks)
                forget_control(c);
            return 1;
        }
    }
    return 0;
}

/* A unit may work on without being busy, so it gets the cycles that it had in the run. */
static void idle_until(struct unit *unit, uint32_t cycle)
{
    struct bench *const bench = (struct bench *)unit;
    const uint32_t gap = bench->cycle - cycle <= MAX_CYCLES ? 0 : cycle - bench->cycle;
    for (uint32_t n = 1; n <= gap; n++) {
        const int looks = n % 64 == 0; /* for whether it has come to rest */
        if (looks)
            memcpy(&bench->copy, &bench->top, sizeof bench->top);
        step(&bench->top);
        if (looks && !memcmp(&bench->copy, &bench->top, sizeof bench->top))
            break;
    }
    bench->cycle = cycle;
}

static int keeps_a_secret(struct unit *unit)
{
    struct bench *const bench = (struct bench *)unit;
    struct circuit *const c = memcpy(&bench->copy, &bench->top, sizeof bench->top);
    for (int cycle = 0; cycle < 8; cycle++) /* for its last operands to leave its pipeline */
        step(c);
    return has_a_secret(c);
}

EXPORT struct unit *pq_create(void)
{
    struct bench *const bench = calloc(1, sizeof *bench);
    bench->unit = (struct unit){.run = run, .idle_until = idle_until, .keeps_a_secret = keeps_a_secret};
    bench->top = RESET;
    return &bench->unit;
}

EXPORT void pq_destroy(struct unit *unit) { free(unit); }
