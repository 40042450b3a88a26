"""<pqcore/ntt.h> under a task switch: results stay right, and no secret is left behind.

A call leaks if the registers or the stack that it leaves differ between two sets of inputs.
"""

import random
from pathlib import Path
from typing import NamedTuple

import pytest
from support import engine_for, machine, slow_unless

from pqcore import Config
from pqcore.config import PRESETS
from pqcore.primitives.catalogue import CONTRACTS
from pqcore.sim.console import Console
from pqcore.sim.engines import run_image
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program

FILES = [Path(__file__).with_name(f"two_tasks.{suffix}") for suffix in "cS"]
FUNCTIONS = [name for name, each in CONTRACTS.items() if each.header == "pqcore/ntt.h"]
TRANSFORMS = [name for name in FUNCTIONS if name.endswith("ntt")]
LONGEST_WAIT = 2000
ENDS = 60  # cycles at each end of a call, of which every one is tried


class Outcome(NamedTuple):
    wrong: int
    leaks: int
    longest_wait: int


def preempt(preset, function, other, delays, files=()):
    config = Config.preset(preset)
    options = [f"-DFUNCTION={function}", f"-DOTHER={other}"]
    options.append(f"-DDELAYS={','.join(map(str, delays))}")
    if function == "own_transform":
        options.append("-DOWN_TRANSFORM")
    image = build_program([*FILES, *files], config, find_compiler(), options=options)
    console = Console()
    run_image(engine_for(config, "compiled"), image, console, max_cycles=1 << 28)
    return Outcome(*map(int, console.text.split()))


def duration(preset, function):
    buffers = (bytearray(1024) for _ in range(3))
    return machine(preset, "compiled").call([], function, *buffers).cycles


@pytest.mark.parametrize(
    ("preset", "function"),
    slow_unless(
        [("pqvalue", "mldsa_ntt")],
        [(preset, function) for preset in ("pqvalue", "max") for function in FUNCTIONS]
        + [(preset, "mlkem_intt") for preset in PRESETS if preset not in ("pqvalue", "max")],
    ),
)
def test_no_secret_is_left_wherever_the_switch_comes(preset, function):
    cycles = duration(preset, function)
    delays = [
        *random.Random(1).sample(range(cycles), 8),
        *range(cycles - ENDS // 2, cycles + ENDS // 2),
    ]
    assert preempt(preset, function, function, delays)[:2] == (0, 0)


def test_the_leak_test_sees_a_function_that_does_not_wipe(write):
    source = write("bare.S", ".globl mldsa_reduce\nmldsa_reduce: lw t3, 0(a0); ret\n")
    assert preempt("pqvalue", "mldsa_reduce", "mldsa_reduce", [500], [source]).leaks == 1


@pytest.mark.parametrize(
    ("function", "other"),
    slow_unless(
        [("mlkem_ntt", "mldsa_intt"), ("own_transform", "mlkem_ntt")],
        [(first, second) for first in (*TRANSFORMS, "own_transform") for second in TRANSFORMS],
    ),
)
def test_two_tasks_share_the_coprocessor(function, other):
    outcome = preempt("nttcop", function, other, [*range(ENDS), *range(ENDS, 1100, 97)])
    assert outcome.wrong == 0
    assert outcome.longest_wait <= LONGEST_WAIT


def test_one_interrupt_slows_only_one_call(write):
    source = write(
        "once.c",
        r"""
        #include <pqcore.h>
        #include <pqcore/ntt.h>
        #define CLINT(offset) (*(volatile uint32_t *)(0x2000000 + (offset)))
        static int32_t w[256];
        __attribute__((interrupt, aligned(4))) static void tick(void) { CLINT(0x4004) = -1; }
        __attribute__((noinline)) static void timed(void) {
            uint32_t start = pq_cycles();
            mldsa_ntt(w);
            printf("%d ", (int)(pq_cycles() - start));
        }
        int main(void) {
            CLINT(0x4004) = -1;
            __asm__ volatile("csrw mtvec,%0; csrw mie,%1; csrsi mstatus,8" ::"r"(tick), "r"(0x80));
            timed();
            CLINT(0x4000) = CLINT(0xBFF8) + 500;
            CLINT(0x4004) = 0;
            timed();
            timed();
        }
        """,
    )
    before, during, after = map(int, machine("pqvalue", "compiled").run(source).output.split())
    assert before == after < during < before + 200
