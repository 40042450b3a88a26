"""The M extension's instructions."""

from collections.abc import Callable

from pqcore.isa.fields import signed
from pqcore.isa.instruction import Instruction


def _quotient(a: int, b: int) -> int:
    """Rounds towards zero; all ones for a zero divisor."""
    if b == 0:
        return -1
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


def _remainder(a: int, b: int) -> int:
    return a - _quotient(a, b) * b


def _record(mnemonic: str, funct3: int, meaning: Callable[[int, int], int]) -> Instruction:
    return Instruction(mnemonic, opcode=0x33, funct3=funct3, funct7=1, reference=meaning)


MULTIPLY = (
    _record("mul", 0, lambda a, b: a * b),
    _record("mulh", 1, lambda a, b: signed(a) * signed(b) >> 32),
    _record("mulhsu", 2, lambda a, b: signed(a) * b >> 32),
    _record("mulhu", 3, lambda a, b: a * b >> 32),
)

DIVIDE = (
    _record("div", 4, lambda a, b: _quotient(signed(a), signed(b))),
    _record("divu", 5, _quotient),
    _record("rem", 6, lambda a, b: _remainder(signed(a), signed(b))),
    _record("remu", 7, _remainder),
)
