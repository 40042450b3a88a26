/* The compiled engine's clock loop and RAM. top.c is the Harness of harness.py, translated. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "top.c"

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

struct simulation {
    struct circuit top;
    uint32_t *ram;
    char *batch_end;
};

EXPORT struct simulation *pq_create(uint32_t *ram)
{
    struct simulation *simulation = malloc(sizeof *simulation);
    simulation->top = RESET;
    simulation->ram = ram;
    return simulation;
}

EXPORT void pq_destroy(struct simulation *simulation) { free(simulation); }

EXPORT uint64_t pq_toggles(struct simulation *simulation) { return simulation->top.toggles; }

/* The template of the Assert that failed, if one has, and the values for it. */
EXPORT const char *pq_failure(struct simulation *simulation) { return simulation->top.failure; }
EXPORT uint64_t *pq_shown(struct simulation *simulation) { return simulation->top.shown; }

/* Gives where the batch ends, and starts another. That needs room for a whole pq_run. */
EXPORT char *pq_next_batch(struct simulation *simulation, char *start)
{
    char *const end = simulation->batch_end;
    simulation->batch_end = start;
    return end;
}

/* Runs for at most `cycles`. Returns true straight after one that needs attention or fails. */
EXPORT bool pq_run(struct simulation *simulation, uint32_t cycles, const void *controls, void *report)
{
    struct circuit *const c = &simulation->top;
    uint32_t *const ram = simulation->ram;
    memcpy(&c->i_controls, controls, CONTROL_BYTES);
    while (cycles--) {
        tick(c);
        c->i_fetch_word = ram[c->o_fetch_index];
        c->i_next_word = ram[(c->o_fetch_index + 1) % RAM_WORDS];
        if (c->o_data_request) {
            uint32_t mask = 0;
            for (unsigned lane = 0; lane < 4; lane++)
                mask |= (c->o_write_lanes >> lane & 1) * (0xFFu << 8 * lane);
            c->i_read_data = ram[c->o_data_index];
            ram[c->o_data_index] = (c->i_read_data & ~mask) | (c->o_write_data & mask);
        }
        if (__builtin_expect(c->o_has_brief, 0))
            simulation->batch_end = (char *)memcpy(simulation->batch_end, &c->o_brief, BRIEF_BYTES) + BRIEF_BYTES;
        if (c->failure)
            return true;
        if (c->o_attention) {
            memcpy(report, &c->o_report, sizeof c->o_report < REPORT_BYTES ? sizeof c->o_report : REPORT_BYTES);
            return true;
        }
    }
    return false;
}
