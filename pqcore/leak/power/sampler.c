/* The compiled engine, with the bits that change in each cycle, and a way back to an earlier cycle. */
#include "harness.c"

enum { PAGE_WORDS = 256, PAGES = RAM_WORDS / PAGE_WORDS };

/* sampler.py has the same fields. */
struct recording {
    uint32_t *trace;      /* for each cycle, the bits that change. Null outside the region. */
    uint32_t cycles, room;
    const int32_t *rows;  /* for each cycle, its row of `tallies`, or -1. It may be null. */
    uint32_t *tallies;    /* in each row, the same count for each register apart */
    uint32_t columns;     /* the RAM's two come last */
};

struct sampler {
    struct simulation now;
    struct circuit saved;
    uint32_t saved_ram[RAM_WORDS];
    uint8_t is_changed[PAGES];
};

EXPORT struct sampler *pq_create_sampler(uint32_t *ram)
{
    struct sampler *const s = calloc(1, sizeof *s);
    s->now.top = RESET, s->now.ram = ram;
    return s;
}

EXPORT void pq_save(struct sampler *s)
{
    s->saved = s->now.top;
    memcpy(s->saved_ram, s->now.ram, sizeof s->saved_ram);
    memset(s->is_changed, 0, PAGES);
}

EXPORT void pq_restore(struct sampler *s)
{
    s->now.top = s->saved;
    for (uint32_t page = 0; page < PAGES; page++)
        if (s->is_changed[page])
            memcpy(s->now.ram + page * PAGE_WORDS, s->saved_ram + page * PAGE_WORDS, 4 * PAGE_WORDS);
    memset(s->is_changed, 0, PAGES);
}

EXPORT void pq_write(struct sampler *s, uint32_t offset, const void *bytes, uint32_t size)
{
    memcpy((char *)s->now.ram + offset, bytes, size);
    for (uint32_t page = offset / 4 / PAGE_WORDS; page * 4 * PAGE_WORDS < offset + size; page++)
        s->is_changed[page] = 1;
}

/* As pq_run. The RAM is no part of the circuit, so its changes are counted here. */
EXPORT bool pq_sample(struct recording *r, struct sampler *s, uint32_t cycles, const void *controls,
                      void *report)
{
    struct circuit *const c = &s->now.top;
    while (cycles--) {
        const bool is_kept = r->trace && r->cycles < r->room;
        const int32_t row = is_kept && r->rows ? r->rows[r->cycles] : -1;
        const uint32_t earlier_output = c->i_read_data;
        c->toggles = 0;
        c->tally = row < 0 ? NULL : r->tallies + (size_t)row * r->columns;

        const bool attention = pq_run(&s->now, 1, controls, report);
        if (c->o_data_request) {
            COUNT(r->columns - 2, earlier_output ^ c->i_read_data);
            COUNT(r->columns - 1, c->i_read_data ^ s->now.ram[c->o_data_index]);
            s->is_changed[c->o_data_index / PAGE_WORDS] |= c->o_write_lanes;
        }
        if (is_kept)
            r->trace[r->cycles] = (uint32_t)c->toggles;
        r->cycles += r->trace != NULL;
        if (attention)
            return true;
    }
    return false;
}
