"""The library is right when a handler or another task uses the same units, and lets them in soon."""

from itertools import combinations_with_replacement, product

import pytest
from firmware.caller import Caller
from firmware.ticks import (
    CALL,
    HASHES,
    LONGEST_WAIT,
    OPERATIONS,
    SPOIL_UNITS,
    SWITCH_TASKS,
    under_ticks,
)
from support import slow_unless

from pqcore import Config

MAX, HORCRUX = Config.preset("max"), Config.preset("horcrux")
UNIT_ALONE = Config.preset("rv32im", extensions=["keccak"])  # its samplers are the slowest
LATTICE = [each for each in OPERATIONS if each.startswith("ml")]
HQC = [each for each in OPERATIONS if each.startswith("hqc")]
slow, thorough = pytest.mark.slow, pytest.mark.thorough


def check_spoiled(config, cc, operation, period):
    outcome = under_ticks(config, cc, SPOIL_UNITS, operation, period=period)
    assert outcome.is_right
    assert outcome.ticks > 5
    assert outcome.longest_wait <= LONGEST_WAIT


@pytest.mark.parametrize("operation", slow_unless([*HASHES, *LATTICE[:4]], OPERATIONS))
def test_ticks_all_through_may_spoil_the_keccak_unit(operation, cc):
    check_spoiled(MAX, cc, operation, 1000 if operation in HQC else 100)


@slow
@pytest.mark.parametrize("operation", LATTICE)
def test_the_same_with_no_lattice_instructions(operation):
    check_spoiled(UNIT_ALONE, None, operation, 200)


@slow
@pytest.mark.parametrize("operation", OPERATIONS[:11])
@pytest.mark.parametrize("preset", ["small", "mid"])
def test_the_same_on_a_narrow_unit(preset, operation):
    check_spoiled(Config.preset(preset), None, operation, 400)


@slow
@pytest.mark.parametrize(
    "operation",
    [
        pytest.param(x, marks=[thorough] * (x not in ("shake128", "mlkem encaps")))
        for x in OPERATIONS
    ],
)
def test_the_same_on_the_slowest_unit(operation, cc):
    check_spoiled(UNIT_ALONE.with_settings(keccak={"slices": 4}), cc, operation, 400)


@slow
@pytest.mark.parametrize("operation", LATTICE[3:])
@pytest.mark.parametrize("config", [MAX, pytest.param(UNIT_ALONE, marks=thorough)])
def test_the_same_in_the_small_form_of_mldsa(config, operation):
    check_spoiled(config.with_settings(mldsa_form="small"), "zig", operation, 200)


@slow
@pytest.mark.parametrize("operation", HQC)
def test_ticks_all_through_may_spoil_karats(operation):
    check_spoiled(HORCRUX, None, operation, 1000)


def pairs(every, quick, chosen):
    """Those with HQC or SLH-DSA take seconds each."""
    marks = {True: [slow], False: [slow, thorough]}
    return [
        pytest.param(*pair, marks=[] if pair in quick else marks[{*pair} <= {*chosen}])
        for pair in every
    ]


_QUICK = [("sha3_256", "mlkem keygen"), ("mlkem keygen", "sha3_256"), (HASHES[2], "mlkem decaps")]


@pytest.mark.parametrize(
    ("first", "second"),
    pairs(combinations_with_replacement(OPERATIONS, 2), _QUICK, [*HASHES, *LATTICE]),
)
def test_two_tasks_that_share_the_keccak_unit(first, second):
    outcome = under_ticks(MAX, "zig", SWITCH_TASKS, first, second, period=400)
    assert outcome.is_right
    assert outcome.ticks > 5


@pytest.mark.parametrize(
    ("first", "second"), pairs(product(OPERATIONS, repeat=2), _QUICK, [*HASHES, *LATTICE[:3]])
)
def test_a_handler_may_call_any_function(first, second):
    calls = 200 if second in HASHES else 8 if "mlkem" in second else 2
    outcome = under_ticks(MAX, "zig", CALL, first, second, period=300, most_calls=calls)
    assert outcome.is_right
    assert outcome.ticks > 1


@slow
@pytest.mark.parametrize(
    ("first", "second"), pairs(combinations_with_replacement(HQC, 2), [], HQC[:1])
)
def test_two_tasks_that_share_karats(first, second):
    assert under_ticks(HORCRUX, None, SWITCH_TASKS, first, second, period=3000).is_right


@pytest.mark.parametrize("mode", [CALL, SWITCH_TASKS])
def test_a_second_caller_of_the_sparse_unit_multiplies_in_software(mode):
    outcome = under_ticks(MAX, "zig", mode, *HQC[:2], period=16_000, most_calls=5)
    assert outcome.is_right
    assert outcome.sparse_was_taken > 0


@slow
@pytest.mark.parametrize("preset", ["pqvalue", "nttcop", "mid"])
def test_two_tasks_on_other_presets(preset):
    config = Config.preset(preset)
    assert under_ticks(config, None, SWITCH_TASKS, *LATTICE[:2], period=500).is_right


LARGEST_SETS = """
#include <pqcore.h>
#include <pqcore/hqc.h>
#include <pqcore/mldsa.h>
#include <pqcore/mlkem.h>
#include <pqcore/slhdsa.h>
#define CLINT(offset) (*(volatile uint32_t *)(0x2000000 + (offset)))
static volatile uint32_t longest;
static uint8_t public[8000], secret[5000], sig[50000], seed[100] = {1, 2, 3};
__attribute__((interrupt, aligned(4))) static void tick(void) {
    const uint32_t wait = CLINT(0xBFF8) - CLINT(0x4000);
    if (wait > longest) longest = wait;
    CLINT(0x4000) = CLINT(0xBFF8) + 80;
}
uint32_t longest_wait(void) {
    CLINT(0x4000) = CLINT(0xBFF8), CLINT(0x4004) = 0;
    __asm__ volatile("csrw mtvec, %0; csrw mie, %1; csrsi mstatus, 8" ::"r"(tick), "r"(0x80));
    mlkem1024_keygen(public + 1, secret + 1, seed + 1);
    mldsa87_keygen(public + 1, secret + 1, seed + 1);
    mldsa87_sign(sig + 1, seed + 1, 99, seed + 1, 99, secret + 1, NULL);
    slhdsa_shake_256f_keygen(public + 1, secret + 1, seed + 1);
    slhdsa_shake_256f_verify(sig + 1, SLHDSA_SHAKE_256F_SIG_BYTES, seed + 1, 99, NULL, 0, public + 1);
    hqc5_v51_keygen(public + 1, secret + 1, seed + 1);
    __asm__ volatile("csrci mstatus, 8");
    return longest;
}
"""


def longest_wait(cc, level, config=MAX):
    caller = Caller(config, ["longest_wait"], "compiled", cc, (level,), LARGEST_SETS)
    return caller("longest_wait").value


@slow
@thorough
@pytest.mark.parametrize("level", ["-O2", "-Os", "-O0"])
@pytest.mark.parametrize("preset", ["small", "mid", "max"])
def test_the_largest_sets_with_unaligned_buffers(preset, level, cc):
    assert 100 < longest_wait(cc, level, Config.preset(preset)) <= LONGEST_WAIT
