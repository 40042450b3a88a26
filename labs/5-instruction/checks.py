"""The encoding, the record, the unit on the RTL, the C function, its cycles and the unit's LUTs."""

import struct
from functools import cache

from pqcore import Config, Extension, Instruction, Machine
from pqcore.config import PRESETS
from pqcore.labs import Work

FILES = ["gf16.py", "row.c"]
SECONDS = 120

MNEMONIC, WORDS = "gf16.madd", 32
CYCLES, LUTS = 200, 100
CUSTOM_OPCODES = (0x0B, 0x2B, 0x5B, 0x7B)

POWERS = [1, 2, 4, 8, 3, 6, 12, 11, 5, 10, 7, 14, 15, 13, 9]  # of x, mod x^4 + x + 1


def expected(row: int, scalar: int, total: int) -> int:
    for shift in range(0, 32, 4):
        if (a := row >> shift & 15) and (b := scalar & 15):
            total ^= POWERS[(POWERS.index(a) + POWERS.index(b)) % 15] << shift
    return total


@cache
def extension(work: Work) -> Extension:
    found = getattr(work.module("gf16.py"), "extension", None)
    assert isinstance(found, Extension), "gf16.py must end with `extension = Extension(...)`."
    return found


@cache
def core(work: Work) -> Config:
    with work.hints_for(extension(work).make_unit):
        return Config.preset("rv32im", extensions=["gf16.py"])


def execute(work: Work, engine: str, what: str) -> None:
    machine, word = Machine(core(work), engine=engine), work.random.getrandbits
    cases = [(row, scalar, 0) for scalar in range(16) for row in (0x76543210, 0xFEDCBA98)]
    for case in cases + [(word(32), word(32), word(32)) for _ in range(32)]:
        (found,), wanted = machine.execute(MNEMONIC, *case), expected(*case)
        shown = "row = {:#010x}, scalar = {:#x} and total = {:#010x}".format(*case)
        assert found == wanted, (
            f"For {shown}, {what} gives {found:#010x}, not {wanted:#010x}.\n"
            + first_wrong_lane(*case, found)
        )


def first_wrong_lane(row: int, scalar: int, total: int, found: int) -> str:
    words = row, total, found, expected(row, scalar, total)
    lanes = ((n, *(word >> 4 * n & 15 for word in words)) for n in range(8))
    lane, a, t, given, wanted = next(each for each in lanes if each[-2] != each[-1])
    hint = f"In lane {lane}, {a} * {scalar & 15} + {t} is {wanted} in GF(16), not {given}."
    if scalar > 15:  # every smaller scalar has passed, with a total of 0
        hint += " Use only the scalar's low four bits, and add the total with XOR."
    return hint


def check_encoding(madd: Instruction) -> None:
    assert madd.opcode in CUSTOM_OPCODES, (
        f"Opcode {madd.opcode:#04x} belongs to standard RISC-V. Choose a custom opcode: "
        f"{', '.join(f'{each:#04x}' for each in CUSTOM_OPCODES)}."
    )
    for preset in PRESETS:
        for other in Config.preset(preset).instructions:
            assert not madd.overlaps(other), (
                f"On the core {preset}, {other.mnemonic} already has that encoding. Choose a "
                "funct3 that the handout's table leaves free."
            )


def instruction(work: Work) -> Instruction:
    madd = next((each for each in core(work).instructions if each.mnemonic == MNEMONIC), None)
    assert madd, f"gf16.py has no instruction called {MNEMONIC}. Keep the starter's name."
    assert (len(madd.reads), len(madd.writes)) == (3, 1), (
        f"{MNEMONIC} must read three registers and write one. List the row's field, the "
        "scalar's and the total's in `reads`."
    )
    return madd


def record(work: Work) -> str:
    check_encoding(madd := instruction(work))
    execute(work, "model", "the record's reference")
    return f"a word is {MNEMONIC} if word & {madd.mask:#010x} == {madd.match:#010x}"


def unit(work: Work) -> None:
    instruction(work)
    with work.hints_for(extension(work).make_unit):
        execute(work, "python", "the unit")


def run_row(work: Work) -> int:
    """Gives the most cycles that it took."""
    layout, counts = struct.Struct(f"<{WORDS}I"), []
    for scalar in (2, 0, work.random.randrange(3, 16), work.random.getrandbits(32)):
        total, row = (layout.unpack(work.random.randbytes(layout.size)) for _ in range(2))
        buffer = bytearray(layout.pack(*total))
        arguments = (buffer, layout.pack(*row), scalar)
        result = work.call(core(work), "row.c", "add_scaled_row", *arguments, engine="python")
        for i, found in enumerate(layout.unpack(buffer)):
            assert found == (wanted := expected(row[i], scalar, total[i])), (
                f"For row[{i}] = {row[i]:#010x}, scalar = {scalar:#x} and total[{i}] = "
                f"{total[i]:#010x}, that word becomes {found:#010x}, not {wanted:#010x}."
            )
        assert scalar != 2 or any(MNEMONIC in step.instruction for step in result.steps), (
            f"add_scaled_row takes {result.cycles:,} cycles, and does not use {MNEMONIC}."
        )
        counts.append(result.cycles)
    return max(counts)


def from_c(work: Work) -> str:
    return f"{run_row(work):,} cycles"


def cycles(work: Work) -> None:
    assert (taken := run_row(work)) <= CYCLES, (
        f"It takes {taken:,} cycles of {CYCLES}. Trace it: do several words in each round."
    )


def area(work: Work) -> str:
    unit(work)  # a wrong unit can be very small
    assert extension(work).latency == 1, "The budget counts only LUTs, so use no register."
    luts = work.luts(extension(work))
    assert luts <= LUTS, (
        f"The unit takes {luts} LUTs of {LUTS}. Combine two of the handout's ways: Horner's "
        "rule, and a Mux between whole values both to reduce and to add. Add the total last."
    )
    return f"{luts} LUTs, from synthesis of the unit alone"


CHECKS = {record: 2, unit: 3, from_c: 2, cycles: 1, area: 2}
