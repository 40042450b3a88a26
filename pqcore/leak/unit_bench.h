/* How tracker.c gives an instruction to unit_bench.c. */
#include <stdint.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

/* What may depend on a secret, as bits. findings.py has them in the same order. */
enum { BRANCH = 1, JUMP = 2, ADDRESS = 4, WAIT = 8, TRAP = 16 };

struct word {
    uint32_t value, secret; /* `secret` is a mask of the bits that depend on a secret */
};

struct command {
    uint32_t op, immediate;
    struct word sources[3];
    /* A coprocessor's port. A read gives the word at the address, and ignores `written`. */
    struct word (*access)(void *tracker, uint32_t address, int is_write, struct word written);
    void *tracker;

    uint32_t leaks; /* these two are what the unit gives back */
    struct word results[2];
};

struct unit {
    int (*run)(struct unit *unit, struct command *command); /* 0 if it never becomes idle */
    void (*idle_until)(struct unit *unit, uint32_t cycle);  /* of the program's run */
    int (*keeps_a_secret)(struct unit *unit);
    uint64_t marks;        /* of all that has gone in since it last kept no secret */
    uint64_t latest_marks; /* of the last secret to go in */
};
