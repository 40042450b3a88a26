"""Where each field lies in a 32-bit instruction word."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

WORD_MASK = 0xFFFF_FFFF


def signed(value: int, width: int = 32) -> int:
    """The low `width` bits of `value`, read as two's complement."""
    half = 1 << (width - 1)
    return ((value + half) & (2 * half - 1)) - half


@dataclass(frozen=True)
class Field:
    """A number spread over runs of instruction bits."""

    runs: tuple[tuple[int, int], ...]  # (position in the word, length), least significant first
    shift: int = 0  # low bits of the number that are zero and not stored
    is_signed: bool = False

    @property
    def width(self) -> int:
        return self.shift + sum(length for _, length in self.runs)

    @property
    def mask(self) -> int:
        return self.insert(-1)

    def extract(self, word: int) -> int:
        value, at = 0, self.shift
        for position, length in self.runs:
            value |= (word >> position & (1 << length) - 1) << at
            at += length
        return signed(value, at) if self.is_signed else value

    def insert(self, value: int) -> int:
        word, value = 0, value >> self.shift
        for position, length in self.runs:
            word |= (value & (1 << length) - 1) << position
            value >>= length
        return word

    def low(self, width: int, *, is_signed: bool) -> "Field":
        """The field of its low `width` bits."""
        runs = []
        for position, length in self.runs:
            if width > 0:
                runs.append((position, min(length, width)))
            width -= length
        return Field(tuple(runs), is_signed=is_signed)

    def holds(self, value: int) -> bool:
        return self.extract(self.insert(value)) == value


def _bits(position: int, length: int) -> Field:
    return Field(((position, length),))


SELECTORS = {
    "opcode": _bits(0, 7),
    "funct3": _bits(12, 3),
    "funct7": _bits(25, 7),
    "funct2": _bits(25, 2),
}

REGISTER_FIELDS = {"rd": _bits(7, 5), "rs1": _bits(15, 5), "rs2": _bits(20, 5), "rs3": _bits(27, 5)}

IMM_I = Field(((20, 12),), is_signed=True)
IMM_S = Field(((7, 5), (25, 7)), is_signed=True)
IMM_B = Field(((8, 4), (25, 6), (7, 1), (31, 1)), shift=1, is_signed=True)
IMM_U = Field(((12, 20),), shift=12, is_signed=True)
IMM_J = Field(((21, 10), (20, 1), (12, 8), (31, 1)), shift=1, is_signed=True)
SHIFT_AMOUNT = REGISTER_FIELDS["rs2"]
CSR_NUMBER = _bits(20, 12)
CSR_IMMEDIATE = REGISTER_FIELDS["rs1"]

# An extension's immediate takes the low bits of the first of these that has room for it.
IMMEDIATE_PLACES = (IMM_I, SELECTORS["funct7"], REGISTER_FIELDS["rs3"], IMM_S)

REGISTER_NAMES = (
    *("zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1"),
    *(f"a{n}" for n in range(8)),
    *(f"s{n}" for n in range(2, 12)),
    *(f"t{n}" for n in range(3, 7)),
)


def registers_in(word: int, fields: Iterable[str]) -> tuple[int, ...]:
    """The numbers in these fields, but for x0, which nothing waits for."""
    return tuple(filter(None, (REGISTER_FIELDS[name].extract(word) for name in fields)))


class Pattern(NamedTuple):
    """The words whose bits under `mask` equal `match`."""

    mask: int
    match: int

    def __and__(self, other: "Pattern") -> "Pattern":
        return Pattern(self.mask | other.mask, self.match | other.match)

    def fits(self, word: int) -> bool:
        return word & self.mask == self.match

    def overlaps(self, other: "Pattern") -> bool:
        return (self.match ^ other.match) & self.mask & other.mask == 0

    def without(self, bit: int) -> "Pattern":
        return Pattern(self.mask & ~(1 << bit), self.match & ~(1 << bit))
