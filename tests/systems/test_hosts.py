"""Exported coprocessors, on the RTL of real hosts. The suites check every result against an oracle."""

import pytest
from support import ROOT

from pqcore import Config
from pqcore.bench import schemes
from pqcore.bench.published import SCHEMES
from pqcore.errors import PqcoreError
from pqcore.reference import MLKEM
from results.systems.meter import SystemMeter
from results.systems.system import System

pytestmark = pytest.mark.slow
thorough = pytest.mark.thorough

HORCRUX, SMALL = Config.preset("horcrux"), Config.preset("small")
MINE = SMALL.with_settings(extensions=[ROOT / "examples/accumulator.py"])


@pytest.mark.parametrize(
    ("suite", "level"),
    [
        ("mlkem", "768"),
        pytest.param("mldsa", "65", marks=thorough),
        pytest.param("hqc", "1", marks=thorough),
    ],
)
def test_horcrux_on_cv32e40x_is_no_slower_than_its_paper(suite, level):
    rows = [*getattr(schemes, suite)(SystemMeter(System("cv32e40x", HORCRUX)), level)]
    assert len(rows) == 3
    assert [row.name for row in rows if row.cycles > SCHEMES["HORCRUX"].cycles[row.name]] == []


@pytest.mark.parametrize(
    ("host", "config", "suite", "level"),
    [
        ("picorv32", MINE, "mlkem", "512"),
        pytest.param("picorv32", MINE, "mldsa", "44", marks=thorough),
        pytest.param("cv32e40x", MINE, "mlkem", "768", marks=thorough),
        pytest.param("cv32e40x", HORCRUX, "mlkem", "512", marks=thorough),
        pytest.param("cv32e40x", HORCRUX, "hqc", "1", marks=thorough),
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_with_wait_states_and_a_handler_that_uses_the_units(host, config, suite, level):
    meter = SystemMeter(System(host, config), tick=9000, waits=True)
    assert len([*getattr(schemes, suite)(meter, level)]) == 3
    assert meter.interrupts > 50


def test_cv32e40x_gets_each_operand_right_however_late_it_is_made(write):
    """These are the faults of that core which the adapter makes up for."""
    makers = ["mv {}, t1", "mulhu {}, t1, t2", "divu {}, t1, t3", "lw {}, 0(sp)"]
    makers += ["bcop32 {}, t1, zero, zero"]
    gaps = ["", "nop", "lw t5, 0(sp)", "mulh t5, t1, t1", "montg_k t5, t1", "sw t1, 0(sp); nop"]
    uses = ["t0, zero, zero", "zero, zero, t0", "zero, t0, t2"]  # it gives a ^ (~b & c)
    lines = ["addi sp, sp, -16", "sw a0, 0(sp)", "mv t1, a0", "li t2, -1", "li t3, 1"]
    lines += ["li a0, 0"]
    expected, x = 0, 0x1234_5678
    for maker in makers:
        for gap in gaps:
            for use in uses:
                lines += [
                    "li t0, 99",
                    maker.format("t0"),
                    gap,
                    f"bcop32 t4, {use}",
                    "add a0, a0, t4",
                ]
                value = x - 1 if "mulhu" in maker else x
                expected += ~value if use == uses[-1] else value
    opening = ["#include <pqcore_isa.inc>", ".globl hazards", "hazards:"]
    source = write("hazards.S", "\n".join([*opening, *lines, "addi sp, sp, 16", "ret\n"]))
    for options in ({}, {"waits": True}, {"waits": True, "tick": 100}):
        meter = SystemMeter(System("cv32e40x", HORCRUX), sources=(source,), **options)
        assert meter("hazards", x).value == expected % 2**32


@pytest.mark.parametrize("host", ["picorv32", pytest.param("cv32e40x", marks=thorough)])
def test_a_users_instructions_and_a_public_kernel(host, write):
    source = """#include <pqcore_isa.h>
        uint32_t square(uint32_t x) { acc_add(x, x); __asm__ volatile("fence"); return acc_take(0); }"""
    meter = SystemMeter(System(host, MINE), sources=(write("square.c", source),))
    assert meter("square", 300).value == 90_000
    polynomial = bytearray(b"".join(n.to_bytes(2, "little") for n in range(256)))
    meter("mlkem_ntt", polynomial)
    transform = [x % MLKEM.q for x in memoryview(polynomial).cast("h")]
    assert transform == MLKEM.ntt([*range(256)])


def test_a_handlers_changes_to_picorv32s_mask_last(write):
    source = """#include <pqcore/mlkem.h>
        static uint32_t count;
        static uint32_t mask(uint32_t x) { __asm__ volatile(".insn r 0x0B, 0, 3, %0, %0, zero" : "+r"(x)); return x; }
        void interrupted(void) { mask(mask(~0u) + 256); count++; *(volatile int *)0x10000008 = 0; }
        uint32_t lost(uint8_t *ek, uint8_t *dk) {
            const uint32_t before = mask(~0u), earlier = count;
            mask(before);
            mlkem512_keygen(ek, dk, dk);
            const uint32_t after = mask(~0u);
            return count - earlier - (after - before) / 256;
        }"""
    meter = SystemMeter(System("picorv32", MINE), tick=900, sources=(write("mask.c", source),))
    assert meter("lost", bytearray(800), bytearray(1632)).value == 0


@thorough
def test_cv32e40x_traps_on_operands_that_a_unit_refuses(write):
    source = "#include <pqcore_isa.h>\nuint32_t take(uint32_t x) { return acc_take(x); }"
    meter = SystemMeter(System("cv32e40x", MINE), sources=(write("take.c", source),))
    assert meter("take", 1).value == 0
    with pytest.raises(PqcoreError, match="illegal instruction"):
        meter("take", 2)


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (MINE.with_settings(extensions=["zbkc"]), "the coprocessor lacks some"),
        pytest.param("changed", "computes something other", marks=thorough),
    ],
    ids=["lacking", "different"],
)
def test_the_library_refuses_another_coprocessor(config, words, write):
    if config == "changed":
        text = (ROOT / "examples/accumulator.py").read_text(encoding="utf-8")
        text = text.replace("a[:16] * b[:16]", "a[:16] + b[:16]").replace("16 * (b", "16 + (b")
        config = SMALL.with_settings(extensions=[write("accumulator.py", text)])
    meter = SystemMeter(System("picorv32", MINE), firmware=System("picorv32", config))
    with pytest.raises(PqcoreError, match=words):
        meter("sha3_256", bytearray(32), b"", 0)


@thorough
def test_the_library_refuses_a_host_with_the_third_source_elsewhere():
    system = System("cv32e40x", HORCRUX)
    adapter = system.files["pqcore_cv32e40x.sv"]
    system.files["pqcore_cv32e40x.sv"] = adapter.replace("rs[OPERANDS-1:0]", "rs[1:0]")
    with pytest.raises(PqcoreError, match="third source from its rs3 field"):
        SystemMeter(system)("sha3_256", bytearray(32), b"", 0)
