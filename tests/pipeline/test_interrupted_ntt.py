"""An interrupt in any cycle of an NTT leaves the same NTT."""

import random
import struct

import pytest
from support import compiled, engine_for, presets

from pqcore import Config
from pqcore.sim.console import Console
from pqcore.sim.engines import run_image

# The handler uses the stack and the multiplier, as a real one would.
PROGRAM = r"""
#include <pqcore.h>
#include <pqcore/ntt.h>
#include <string.h>
#define CLINT(offset) (*(volatile uint32_t *)(0x2000000 + (offset)))

static volatile uint32_t interrupts, inside = 3;
static TYPE input[256], expected[256], actual[256];

__attribute__((interrupt, aligned(4))) static void handler(void) {
    CLINT(0x4004) = -1;
    interrupts++;
    inside *= inside;
}

static uint32_t read_word(void) {
    uint32_t word = 0;
    for (int i = 0; i < 32; i += 8) word |= (uint32_t)getchar() << i;
    return word;
}

int main(void) {
    for (int i = 0; i < 256; i++) input[i] = expected[i] = (i * i * 12347 + 5) % Q;
    uint32_t start = pq_cycles();
    NTT(expected);
    printf("%d\n", (int)(pq_cycles() - start));

    __asm__ volatile("csrw mtvec, %0; csrw mie, %1; csrsi mstatus, 8" ::"r"(handler), "r"(0x80));
    for (uint32_t delay, count = 1; (delay = read_word()) != -1u; count++) {
        memcpy(actual, input, sizeof input);
        CLINT(0x4000) = CLINT(0xBFF8) + delay;
        CLINT(0x4004) = 0;
        NTT(actual);
        while (interrupts != count) {}
        if (memcmp(actual, expected, sizeof actual)) printf("wrong at %d\n", (int)delay);
    }
    printf("%d interrupts\n", (int)interrupts);
    return 0;
}
"""
KERNELS = {"mlkem_ntt": ("int16_t", 3329), "mldsa_ntt": ("int32_t", 8380417)}
MARGIN = 16  # cycles from reading the timer to the call


def sweep(preset, kernel, choose):
    config, (kind, q) = Config.preset(preset), KERNELS[kernel]
    defines = f"#define NTT {kernel}\n#define TYPE {kind}\n#define Q {q}\n"
    image = compiled(defines + PROGRAM, config, ".c")

    def run(delays):
        console = Console(struct.pack(f"<{len(delays) + 1}i", *delays, -1))
        run_image(engine_for(config, "compiled"), image, console, max_cycles=1 << 31)
        return console.output.decode().splitlines()

    delays = choose(range(int(run([])[0]) + MARGIN))
    assert run(delays)[1:] == [f"{len(delays)} interrupts"]


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("preset", presets(quick=["pqvalue", "max"]))
def test_in_a_sample_of_cycles(preset, kernel):
    sweep(preset, kernel, lambda cycles: random.Random(1).sample(cycles, 30))


@pytest.mark.slow
@pytest.mark.parametrize(
    "preset", ["pqvalue", "nttcop", pytest.param("max", marks=pytest.mark.thorough)]
)
def test_in_every_cycle(preset):
    sweep(preset, "mlkem_ntt", list)
