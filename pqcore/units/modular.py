"""Modular addition, subtraction and Barrett reduction, as combinational expressions."""

import operator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, reduce
from itertools import product

from amaranth.hdl import Cat, Const, Mux, Value

from pqcore.errors import PqcoreError
from pqcore.isa.role import MODULUS_BITS


def signed_operand(word: Value, width: int) -> Value:
    """The low `width` bits of `word`, under its sign."""
    return Cat(word[:width], word[-1]).as_signed()


def add_if_negative(value: Value, amount: Value) -> Value:
    """The result is as wide as `amount`."""
    return (value[: len(amount)] + Mux(value[-1], amount, 0))[: len(amount)]


def subtract_if_above(value: Value, q: Value) -> Value:
    """`value` - q if that is not negative, else `value`: the second half of a modular addition."""
    difference = value - q
    return Mux(difference[-1], value, difference[: len(value)])[: len(q)]


def modular_subtract(a: Value, b: Value, q: Value) -> Value:
    return add_if_negative(a - b, q)


def signed_digits(number: int) -> list[tuple[int, int]]:
    """`number` as the fewest terms sign * 2^position, the largest first. Each costs an adder."""
    digits = []
    for position in range(number.bit_length() + 1):
        if number & 1:
            sign = 2 - number % 4
            digits.append((sign, position))
            number -= sign
        number >>= 1
    return digits[::-1]


def times_constant(x: Value, constant: int) -> Value:
    """By shifts and additions, so that synthesis spends no DSP block on it."""

    def total(digits: list[tuple[int, int]]) -> Value:
        """Relative to the sign of the first, and to the position of the last."""
        if len(digits) == 1:
            return x
        upper, lower = digits[: len(digits) // 2], digits[len(digits) // 2 :]
        high = total(upper).shift_left(upper[-1][1] - lower[-1][1])
        return high + total(lower) if upper[0][0] == lower[0][0] else high - total(lower)

    digits = signed_digits(constant)
    return total(digits).shift_left(digits[-1][1])


@dataclass(frozen=True)
class Barrett:
    """Reduces a product x to [0, 2q), with shifts and adds alone.

    One factor has q's width, and the other has one bit more, so that it may be as large as 2q.
    The quotient is about x * floor(2^k / q) / 2^k. Each term of that multiplication keeps only
    `guard` bits below the binary point, which makes the adders half as wide. The constants are
    right if the estimate is never above floor(x / q) and at most 1 below.
    """

    q: int
    terms: tuple[tuple[int, int], ...]  # (sign, shift): 1 / q is about the sum of sign / 2^shift
    guard: int

    @property
    def width(self) -> int:
        return self.q.bit_length()

    @property
    def largest_product(self) -> int:
        return ((1 << self.width) - 1) * ((2 << self.width) - 1)

    def is_exact_enough(self) -> bool:
        largest = self.largest_product
        slope = sum(Fraction(sign, 1 << shift) for sign, shift in self.terms) - Fraction(1, self.q)
        # Cutting a term, and negating it by inversion, lowers it by at most its last bit.
        above = max(slope * largest, 0)
        below = min(slope * largest, 0) - Fraction(len(self.terms), 1 << self.guard)
        return above < Fraction(1, self.q) and below >= -1

    def quotient(self, x: Value) -> Value:
        """floor(x / q) or one less, which may be -1."""
        terms = []
        for sign, shift in reversed(self.terms):  # the narrow terms first, for short adders
            term = x.shift_right(shift - self.guard)
            terms.append(term if sign > 0 else ~Cat(term, 0).as_signed())
        return reduce(operator.add, terms).shift_right(self.guard)

    def remainder(self, x: Value, quotient: Value) -> Value:
        """x - quotient * q. It is below 2q, so only the low width + 1 bits are computed."""
        size = self.width + 1
        rest, quotient = x[:size], quotient | Const(0, size)
        for sign, position in signed_digits(self.q):
            upper, term = rest[position:], quotient[: size - position]
            rest = Cat(rest[:position], upper - term if sign > 0 else upper + term)[:size]
        return rest


@cache
def barrett(q: int) -> Barrett:
    """The cheapest constants that provably reduce modulo `q`."""
    if not isinstance(q, int) or q < 3 or q % 2 == 0 or q.bit_length() > MODULUS_BITS:
        raise PqcoreError(
            f"a modulus must be odd, at least 3 and below 2^{MODULUS_BITS}, not {q!r}."
        )
    width = q.bit_length()
    candidates = []
    for k, guard in product(range(width, 2 * width + 5), range(1, 8)):
        digits = signed_digits((1 << k) // q)
        terms = tuple((sign, k - position) for sign, position in digits)
        candidates.append(Barrett(q, terms, guard))
    exact = (candidate for candidate in candidates if candidate.is_exact_enough())
    return min(exact, key=lambda candidate: (len(candidate.terms), candidate.guard))
