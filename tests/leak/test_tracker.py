"""Each line that ends in a comment must be reported as that kind of leak, and no other line may be."""

import re

import pytest
from leak.tracking import leaks_in
from leak.units import HASTY, QUIET, STEP, TABLE
from support import ROOT, compiled

from pqcore import Config
from pqcore.errors import PqcoreError

# s0 points to a secret word of 0, which a0 holds, and s1 to a public one of 7, which a1 holds.
AROUND = """#include <pqcore.h>
    .globl main
main:
    la s0, secret; la s1, public; li t0, 4
    PQ_SECRET(s0, t0)
    lw a0, 0(s0); lw a1, 0(s1)
{}
    li a0, 0
    tail exit
    .data
    .balign 4
secret: .word 0
public: .word 7, 0, 0, 0
polynomials: .zero 2048
"""


def check(body, config=None, engine="compiled"):
    config, text = config or Config.preset("pqvalue"), AROUND.format(body)
    expected = {
        (f"test.S:{number}", found[1])
        for number, line in enumerate(text.splitlines(), 1)
        if (found := re.search(r"/\* (\w+) \*/$", line))
    }
    leaks = leaks_in(compiled(text, config), config, engine)
    assert {(each.source_line, each.kind) for each in leaks} == expected
    return leaks


BASE = {
    "each kind": """
        beqz a0, 1f /* branch */
    1:  add t0, s1, a0
        lw t1, 0(t0) /* address */
        sw zero, 4(t0) /* address */
        la t0, 1f; add t0, t0, a0
        jr t0 /* jump */
    1:  bnez t1, 1f /* branch */
    1:  bnez a1, 1f
    1:""",
    "overwritten and declared": """
        mv t0, a0; li t0, 1; beqz t0, 1f
    1:  sw a0, 4(s1); sw a1, 4(s1); lw t0, 4(s1); beqz t0, 1f
    1:  li t0, 4; PQ_PUBLIC(s0, t0); lw t0, 0(s0); beqz t0, 1f
    1:  beqz a0, 1f /* branch */
    1:  pq_public_result; add t0, a0, a1; beqz t0, 1f
    1:""",
    "bits and bytes": """
        sb a0, 5(s1); lw t0, 4(s1)
        andi t1, t0, 0xFF; beqz t1, 1f
    1:  srli t1, t0, 16; beqz t1, 1f
    1:  srli t1, t0, 15; beqz t1, 1f /* branch */
    1:  lbu t1, 4(s1); beqz t1, 1f
    1:  lbu t1, 5(s1); bltz t1, 1f
    1:  lb t1, 5(s1); bltz t1, 1f /* branch */
    1:  xor t1, a0, a0; sub t2, a0, a0; or t1, t1, t2; beqz t1, 1f
    1:  add t1, a0, a0; beqz t1, 1f /* branch */
    1:""",
    "multiplier and divider": """
        mul t0, a0, a1; beqz t0, 1f /* branch */
    1:  divu t0, a1, a0; beqz t0, 1f /* branch */
    1:  divu t0, a1, a1; mul t0, t0, a1; beqz t0, 1f
    1:""",
    "csrs and the timer": """
        csrw mscratch, a0; csrr t0, mscratch; beqz t0, 1f /* branch */
    1:  csrw mscratch, a1; csrr t0, mscratch; beqz t0, 1f
    1:  csrs mie, a0 /* wait */
        li t0, 0x02004000
        sw a0, 0(t0) /* wait */
        la t0, 1f; add t0, t0, a0; csrw mepc, t0
        mret /* jump */
    1:""",
    "through a trap": """
        la t0, 2f; csrw mtvec, t0
        addi t0, a0, 1
        lw t1, 0(t0) /* address */
    2:  csrr t0, mepc; beqz t0, 1f
    1:  beqz t1, 1f
    1:""",
}


@pytest.mark.parametrize("name", BASE)
@pytest.mark.parametrize(
    ("preset", "engine"),
    [
        ("pqvalue", "compiled"),
        ("pqvalue", "model"),
        pytest.param("max", "compiled", marks=pytest.mark.slow),
    ],
)
def test_the_base_instructions(name, preset, engine):
    check(BASE[name], Config.preset(preset), engine)


def test_a_leak_names_only_the_marks_that_it_came_from():
    body = """
        addi t0, s1, 4; addi t1, s1, 5; li t2, 1
        PQ_SECRET(t0, t2)
        PQ_SECRET(t1, t2)
        lbu t0, 5(s1); beqz t0, 1f /* branch */
    1:  mul t0, t0, a0; beqz t0, 1f /* branch */
    1:"""
    one, two = check(body)
    assert one.marks == ["main (test.S:10)"]
    assert two.marks == ["main (test.S:5)", "main (test.S:10)"]


def with_units(*extensions):
    return Config.preset("rv32im", extensions=list(extensions))


def test_a_wait_that_only_the_units_rtl_shows():
    body = """
        haste a1
        haste a0 /* wait */
        haste a1"""
    check(body, with_units(HASTY), "model")


def test_a_unit_that_works_on_without_being_busy():
    body = """
        send a0; div zero, a1, a1; receive t0; beqz t0, 1f /* branch */
    1:  send a1; div zero, a1, a1; receive t0; beqz t0, 1f
    1:"""
    check(body, with_units(QUIET), "model")


def test_a_secret_may_address_a_units_own_ram():
    body = """
        get t0, a0; beqz t0, 1f /* branch */
    1:  get t0, a1; beqz t0, 1f
    1:  put a1, a0; get t0, a1; beqz t0, 1f /* branch */
    1:  get t0, zero; beqz t0, 1f
    1:  put a0, a1; get t0, zero; beqz t0, 1f /* branch */
    1:  put zero, a1; get t0, zero; beqz t0, 1f
    1:"""
    check(body, with_units(TABLE), "model")


def test_each_result_of_a_unit_has_its_own_secrets():
    body = """
        step t0, a0, s1
        lw t1, 0(s1)
        beqz t0, 1f /* branch */
    1:"""
    check(body, with_units(STEP), "model")


def test_state_keeps_a_secret_until_it_is_cleared():
    body = """
        acc.add a0, a1; acc.add a1, a1
        acc.take t0, zero; beqz t0, 1f /* branch */
    1:  acc.take t0, zero; beqz t0, 1f
    1:  acc.take t0, a0 /* trap */"""
    config = with_units(ROOT / "examples/accumulator.py")
    leaks = leaks_in(compiled(AROUND.format(body), config), config, "model")
    assert [(each.source_line, each.kind) for each in leaks if each.kind != "wait"] == [
        ("test.S:9", "branch"),
        ("test.S:11", "trap"),
    ]


def test_a_coprocessor_reads_secrets_from_memory():
    body = """
        li t1, 2; sum.start s1, t1; sum.total t0; beqz t0, 1f
    1:  sum.start s0, t1; sum.total t0; beqz t0, 1f /* branch */
    1:"""
    config = with_units(ROOT / "examples/checksum.py")
    (leak,) = check(body, config, "model")
    assert leak.marks == ["main (test.S:5)"]

    body = "andi t0, a0, 4; add t0, t0, s1; li t1, 1; sum.start t0, t1; fence"
    leaks = leaks_in(compiled(AROUND.format(body), config), config, "model")
    assert [each.kind for each in leaks] == ["address"]


@pytest.mark.slow
def test_a_coprocessor_writes_secrets_to_memory():
    body = """
        la t2, polynomials; addi t3, t2, 1024; li t4, 256
        sw a0, 8(t2); ntt.addr t2, t3; ntt.start t4, zero; fence
        lw t0, 400(t3); beqz t0, 1f /* branch */
    1:  sw a1, 8(t2); ntt.start t4, zero; fence
        lw t0, 400(t3); beqz t0, 1f
    1:"""
    check(body, Config.preset("nttcop"))


@pytest.mark.parametrize("preset", ["max", pytest.param("small", marks=pytest.mark.slow)])
def test_the_keccak_unit(preset):
    body = """
        keccak.clear; keccak.absorb a0; keccak.squeeze t0; beqz t0, 1f
    1:  keccak.permute; keccak.tell t0; beqz t0, 1f
    1:  keccak.squeeze t0; beqz t0, 1f /* branch */
    1:  keccak.clear; keccak.absorb a1; keccak.permute; keccak.squeeze t0; beqz t0, 1f
    1:"""
    check(body, Config.preset(preset), "model")


def test_a_mark_outside_ram():
    with pytest.raises(
        PqcoreError, match=r"PQ_SECRET .* marks 2,147,\d+,\d+ bytes at 0x7, .* a pointer and then"
    ):
        check("PQ_SECRET(a1, s1)")
