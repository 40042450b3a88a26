"""The two coefficients of a word, as wires."""

from amaranth.hdl import Cat, Const, Value

from pqcore.primitives.mlkem.parameters import COEFFICIENT_BITS, LANE_BITS
from pqcore.units.modular import signed_operand


def lanes(word: Value) -> tuple[Value, Value]:
    return word[:COEFFICIENT_BITS], word[LANE_BITS:][:COEFFICIENT_BITS]


def signed_lanes(word: Value) -> tuple[Value, Value]:
    low, high = fields(word, LANE_BITS)
    return signed_operand(low, COEFFICIENT_BITS), signed_operand(high, COEFFICIENT_BITS)


def fields(word: Value, width: int) -> tuple[Value, Value]:
    return word[:width], word[width : 2 * width]


def packed(low: Value, high: Value) -> Value:
    return Cat(low, Const(0, LANE_BITS - len(low)), high)
