"""No secret outlives a call: not in a register, on the stack, or in an interrupt's frame."""

import hashlib
import re
from dataclasses import replace
from functools import cache
from itertools import pairwise, product
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from firmware.caller import INTERRUPT_FRAME_BYTES, as_words
from firmware.ticks import HASHES, LONGEST_WAIT, NOTHING, OPERATIONS, job, packed_entry, under_ticks
from support import slow_unless

from pqcore import Config
from pqcore.bench.schemes import SETS
from pqcore.toolchain.call_graph import OnStack, _Program
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program

LEVELS = ("-O0", "-Og", "-O1", "-O2", "-O3", "-Os")
_SIGNING = ["keygen", "sign", "verify", "sign_hash", "verify_hash"]
_FUNCTIONS = {
    "mlkem{}": ["keygen", "encaps", "decaps", "decaps_prechecked"],
    "mldsa{}": [*_SIGNING, "sign_mu", "verify_mu"],
    "slhdsa_shake_{}": _SIGNING,
    "slhdsa_sha2_{}": _SIGNING,
    "hqc{}_v51": ["keygen", "encaps", "decaps"],
}
SCHEMES = [
    f"{pattern.format(level)}_{function}"
    for pattern, functions in _FUNCTIONS.items()
    for level in SETS[re.match("[a-z]+", pattern)[0]]
    for function in functions
    if "sha2" not in level
]
SCHEMES += ["sha2_256", "sha2_512", "sha2_absorb", "sha2_finalize"]
SPONGES = ["sha3_256", "shake128", "sha3_absorb", "sha3_finalize", "shake_absorb", "shake_squeeze"]
# Calls through a pointer, which the call graph does not see unless the compiler made them direct.
THROUGH_POINTERS = {"xmss_sign": "wots_leaf", "fors_sign": "fors_leaf"}


@cache
def depth(function):
    calls = ((sp.depth, callee) for sp, callee in function.calls if isinstance(sp, OnStack))
    return max([function.frame, *(above + depth(callee) for above, callee in calls)])


def reachable(function):
    return {function}.union(*(reachable(callee) for callee in {f for _, f in function.calls}))


def depths(preset, cc, level, form="auto"):
    """For each function, the stack that it uses below its call of pq_leave, and what that wipes."""
    compiler = find_compiler(cc)
    compiler = replace(compiler, command=(*compiler.command, level))
    # Software's sponge says its depth in a variable, which the call graph cannot follow.
    names = SCHEMES + SPONGES * (preset == "rv32im")
    with TemporaryDirectory() as folder:
        source = Path(folder, "all.S")
        calls = "".join(f"call {name}\n" for name in names)
        source.write_text(f".globl main\nmain:\n{calls}ret\n", encoding="utf-8")
        image = build_program(source, Config.preset(preset, mldsa_form=form), compiler)

    program = _Program(image)

    def graph(address):
        return program.callee(address, {})

    static = sorted(image.functions)
    for start, _, name in static:
        leaves = [at for at, _, each in static if each == THROUGH_POINTERS.get(name)]
        if leaves:  # each parameter set has its own, and the nearest is that of the same file
            caller, leaf = graph(start), graph(min(leaves, key=lambda at: abs(at - start)))
            caller.calls.append((OnStack(caller.frame), leaf))

    # The call graph counts a recursive function once. HQC-5's 151 blocks are halved eight times.
    recursion = 7 * graph(image.symbols["hqc_multiply"]).frame

    def sponge_bytes():
        at = image.symbols["pq_sponge_stack_bytes"] - image.extent.base
        return as_words(image.load(Config.preset(preset).ram)[at : at + 4])[0]

    leave = image.symbols["pq_leave"]
    for name in names:
        functions = reachable(graph(image.symbols[name]))
        leavers = [f for f in functions if any(callee.address == leave for _, callee in f.calls)]
        assert leavers, name
        for leaver in leavers:
            others = [sp.depth + depth(f) for sp, f in leaver.calls if f.address != leave]
            above, wiped = next((sp.depth, f.frame) for sp, f in leaver.calls if f.address == leave)
            if name in SPONGES:
                wiped = sponge_bytes() + INTERRUPT_FRAME_BYTES
            yield name, max(others) - above + recursion * name.startswith("hqc"), wiped


@pytest.mark.slow
@pytest.mark.parametrize(
    "preset", ["max", "rv32im", pytest.param("small", marks=pytest.mark.thorough)]
)
@pytest.mark.parametrize(
    "level", [pytest.param(x, marks=[pytest.mark.thorough] * (x in ("-O1", "-O3"))) for x in LEVELS]
)
def test_the_wipe_reaches_past_the_deepest_frame(preset, level, cc):
    check_depths(list(depths(preset, cc, level)))


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["max", "rv32im"])
@pytest.mark.parametrize(
    "level", ["-O0", *(pytest.param(x, marks=pytest.mark.thorough) for x in LEVELS[1:])]
)
def test_it_does_so_in_the_small_form_of_mldsa(preset, level, cc):
    check_depths(list(depths(preset, cc, level, "small")))


def check_depths(found):
    assert len({name for name, used, _ in found if used > 100}) >= len(SCHEMES)
    assert [each for each in found if each[1] > each[2] - INTERRUPT_FRAME_BYTES] == []


def looks_like_data(word):
    """It is not an address, a count, a length or one of the library's constants."""
    return 0x10000 <= word < 0xFFFF_0000 and word >> 24 != 0x80 and word not in _CONSTANTS


_CONSTANTS = {0x5EED41B5, 0x5EED0F0E, 0x200_4000}  # a hash context's phases, and the timer's alarm


def matrix_words(operation):
    """The matrix and its seed are public, and are not wiped. Rejected candidates may stay too."""
    _, _, key, _, output = job(operation)
    if operation.startswith("mlkem"):
        rho = {"keygen": output[768:800], "encaps": key[768:], "decaps": key[1536:1568]}[
            operation[6:]
        ]
        width, bits = 12, 12
    elif operation in ("mldsa keygen", "mldsa sign", "mldsa random"):
        rho, width, bits = (key or output)[:32], 24, 23
    else:
        return set()
    words = {*as_words(rho)}
    for indices in product(range(4), repeat=2):
        stream = int.from_bytes(hashlib.shake_128(rho + bytes(indices)).digest(1008), "little")
        values = [stream >> at & (1 << bits) - 1 for at in range(0, 8 * 1008, width)]
        words |= {*values}
        if width == 12:  # two to a word
            words |= {
                a | b << 16
                for step in range(8)
                for a, b in zip(values, values[step:], strict=False)
            }
        else:
            words |= {*packed_entry(values)}
    return words


def check_nothing_is_left(preset, cc, level, operation, form="auto"):
    """Under ticks, so that interrupts push the registers in every part of the function."""
    config = Config.preset(preset, mldsa_form=form)
    period = 1000 if preset == "rv32im" or "hqc" in operation else 100
    outcome = under_ticks(config, cc, NOTHING, operation, period=period, options=(level,))
    assert outcome.is_right and outcome.ticks > 5
    assert outcome.longest_wait <= LONGEST_WAIT
    assert [hex(word) for word in outcome.registers if looks_like_data(word)] == []
    public = matrix_words(operation)
    # ML-KEM's sampler may end in the middle of a word, beside half of an earlier public one.
    row = {*filter(looks_like_data, public)} if "mlkem" in operation else set()
    left = {word for before, word in pairwise(outcome.dead_stack) if before not in row}
    assert [hex(word) for word in left - public if looks_like_data(word)] == []


@pytest.mark.parametrize("operation", slow_unless(OPERATIONS[:6], OPERATIONS))
def test_nothing_is_left_on_max(operation, cc):
    check_nothing_is_left("max", cc, "-O2", operation)


@pytest.mark.slow
@pytest.mark.parametrize("operation", OPERATIONS[:11])
@pytest.mark.parametrize("preset", ["small", pytest.param("mid", marks=pytest.mark.thorough)])
def test_nothing_is_left_by_a_narrow_unit(preset, operation):
    check_nothing_is_left(preset, None, "-O2", operation)


@pytest.mark.parametrize("operation", slow_unless(HASHES[1:], OPERATIONS[:6]))
def test_nothing_is_left_in_software(operation, cc):
    check_nothing_is_left("rv32im", cc, "-O2", operation)


@pytest.mark.slow
@pytest.mark.parametrize(
    "level", ["-O0", *(pytest.param(x, marks=pytest.mark.thorough) for x in LEVELS[1:])]
)
def test_nothing_is_left_at_other_levels(level, cc):
    for operation in (HASHES[2], "mlkem decaps", "mldsa keygen", "slhdsa keygen", "hqc keygen"):
        check_nothing_is_left("max", cc, level, operation)
    check_nothing_is_left("rv32im", cc, level, HASHES[2])


@pytest.mark.slow
@pytest.mark.parametrize(
    "level", [pytest.param(x, marks=[pytest.mark.thorough] * (x != "-O2")) for x in LEVELS]
)
def test_nothing_is_left_by_the_small_form_of_mldsa(level, cc):
    for operation in ("mldsa keygen", "mldsa sign", "mldsa verify"):
        check_nothing_is_left("max", cc, level, operation, "small")
