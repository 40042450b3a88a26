"""The `cpi` suite: firmware/apps/cpi_bench.c, its input, and the answers that it must find."""

import operator
import random
import re
import zlib
from functools import reduce

from pqcore import resources
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.isa.fields import WORD_MASK
from pqcore.toolchain.compiler import Compiler
from pqcore.toolchain.elf import Image
from pqcore.toolchain.firmware import build_program

PROGRAMS = {
    "insertion_sort": "Insertion sort",
    "quicksort": "Quicksort",
    "crc32_bitwise": "CRC-32, bit by bit",
    "crc32_table": "CRC-32, by table",
    "state_machine": "State machine",
    "linked_list": "Linked list",
    "matrix_product": "Matrix product",
}

_COUNT, _COLUMNS = 128, 8
_MULTIPLIER = 0x2C92_77B5


def firmware(config: Config, compiler: Compiler) -> Image:
    source = resources.FIRMWARE / "apps" / "cpi_bench.c"
    return build_program(source, config, compiler, options=defines())


def defines() -> list[str]:
    rng = random.Random(1)
    words = ["".join(rng.choices("etaoinshr", k=rng.randint(2, 9))) for _ in range(100)]
    values = [rng.randrange(10 ** rng.randint(1, 4)) for _ in range(50)]
    text = "".join(
        f"{each}{rng.choice([' ', ', '])}" for each in rng.sample([*words, *values], 150)
    )
    numbers, state = [], 1
    for _ in range(_COUNT):
        numbers.append(state := state * _MULTIPLIER + 1 & WORD_MASK)

    def checksum(result: int, array: list[int]) -> int:
        return reduce(lambda total, each: total * _MULTIPLIER + each & WORD_MASK, array, result)

    in_order, crc = checksum(0, sorted(numbers)), checksum(zlib.crc32(text.encode()), numbers)
    tokens = checksum((len(words) << 20) + sum(values), numbers)
    rows = [numbers[start : start + _COLUMNS] for start in range(0, _COUNT, _COLUMNS)]
    entries = [sum(map(operator.mul, a, b)) for a in rows for b in rows]
    matrix = checksum(checksum(0, entries), numbers)
    answers = zip(PROGRAMS, (in_order, in_order, crc, crc, tokens, in_order, matrix), strict=True)
    constants = [f"-DCOUNT={_COUNT}", f"-DMULTIPLIER={_MULTIPLIER}u", f'-DTEXT="{text}"']
    constants.append(f"-DCOLUMNS={_COLUMNS}")
    return constants + [f"-DCHECKSUM_{name}={value}u" for name, value in answers]


def parse(output: str) -> dict[str, tuple[int, int]]:
    """The cycles and the instructions of each program."""
    rows = re.findall(r"^(\w+) +(\d+) +(\d+)\r?$", output, re.MULTILINE)
    printed = {name: (int(cycles), int(instructions)) for name, cycles, instructions in rows}
    if wrong := [name for name in PROGRAMS if name not in printed]:
        raise PqcoreError(f"{', '.join(wrong)} gave a wrong result. Run `pqcore verify`.")
    return printed
