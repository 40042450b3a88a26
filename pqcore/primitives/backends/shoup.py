"""Plain RV32IM for any modulus: six instructions a butterfly, on signed, lazily reduced values.

Shoup's multiplication keeps z / q beside each twiddle z. One `mulh` then estimates the quotient
of x z by q, and the remainder is small, so the low words of x z and of quotient times q give it.
"""

from fractions import Fraction
from math import ceil

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Loop
from pqcore.codegen.kernel.ops import Value
from pqcore.primitives.backends.base import Factor
from pqcore.primitives.backends.canonical import rounded
from pqcore.primitives.backends.signed import HALF_WORD_RANGE, SignedBackend


class ShoupBackend(SignedBackend):
    description = "RV32IM, Shoup multiplication"

    def scale(self, loop: Loop, x: Value, z: Factor) -> Value:
        if self.can("mul", x):
            return self.scaled_by_role(loop, x, z)
        # Centred, so that z / q fits a signed word.
        centred = [self.centred(residue) for residue in z.residues]
        ratio = loop.constant(f"{z.name} / q", [rounded(each << 32, self.q) for each in centred])
        quotient = loop.compute("mulh", x, ratio, "quotient")
        low = loop.compute("mul", x, loop.constant(z.name, centred), f"times {z.name}")
        return self._remainder(loop, low, quotient, 1, self._remainder_bounds(x))

    def shrink(self, loop: Loop, x: Value) -> Value:
        reciprocal = loop.constant("2^32 / q", rounded(1 << 32, self.q))
        quotient = loop.compute("mulh", x, reciprocal, "quotient")
        return self._remainder(loop, x, quotient, 1, self._remainder_bounds(x))

    def product(self, loop: Loop, a: Value, b: Value) -> Value:
        if a.bounds * b.bounds in HALF_WORD_RANGE:
            return loop.mul(a, b, "product")
        if self.can("mul", a, b):
            return self.by_role(loop, "mul", a, b, "product")
        # Barrett reduction, from as many of the product's top bits as one mulh can give.
        low = loop.compute("mul", a, b, "product, low word")
        shifts = [31 - each.bounds.magnitude.bit_length() for each in (a, b)]
        a = loop.compute("slli", a, shifts[0], "use the whole word")
        b = loop.compute("slli", b, shifts[1], "use the whole word")
        top = loop.compute("mulh", a, b, "product, top bits")
        unit = 1 << (32 - sum(shifts))  # what 1 in `top` is worth

        # Dividing by a small multiple of q lets the reciprocal fit a signed word.
        multiple = 2 * unit // self.q + 1
        divisor = multiple * self.q
        reciprocal = loop.constant(f"{unit} / {multiple}q", rounded(unit << 32, divisor))
        quotient = loop.compute("mulh", top, reciprocal, "quotient")
        error = divisor // 8 + 1  # |top| <= 2^30, times the reciprocal's rounding of 2^-33
        bounds = Bounds(-error, unit + divisor + error)
        return self._remainder(loop, low, quotient, multiple, bounds)

    def product_within(self, loop: Loop, a: Value, b: Value, bounds: Bounds) -> Value:
        """Where there is little room above q, the quotient must err upwards. So the product's top
        bits are taken from its negative, which costs nothing if a `mul` takes the place of a shift.
        """
        shift = 31 - a.bounds.magnitude.bit_length()
        is_tight = bounds.high < 2 * self.q and not self.can("mul", a, b)
        most = (1 << 31) // (b.bounds.magnitude + 1)
        for factor in range(most, 0, -1) if is_tight else ():
            unit = Fraction(1 << 32 - shift, factor)  # what 1 in `top` is worth
            exact = unit * (1 << 32) / self.q
            largest_top = (a.bounds * b.bounds).magnitude / unit + 1
            error = ceil(largest_top * abs(round(exact) - exact) * self.q / (1 << 32))
            remainders = Bounds(-ceil(unit) - error, self.q + error)
            if remainders in bounds and exact < 1 << 31:
                low = loop.compute("mul", a, b, "product, low word")
                a = loop.compute("slli", a, shift, "use the whole word")
                b = loop.compute("mul", b, loop.constant(str(-factor), -factor), "and negate")
                top = loop.compute("mulh", a, b, "less the product, top bits")
                quotient = loop.compute(
                    "mulh", top, loop.constant("-1 / q", -round(exact)), "quotient"
                )
                return self._remainder(loop, low, quotient, 1, remainders)
        return super().product_within(loop, a, b, bounds)

    def _remainder_bounds(self, x: Value) -> Bounds:
        """A ratio rounded to 32 bits puts the quotient off by at most |x| / 2^33."""
        error = (x.bounds.magnitude * self.q >> 33) + 1
        return Bounds(-error, self.q + error)

    def _remainder(
        self, loop: Loop, low: Value, quotient: Value, multiple: int, bounds: Bounds
    ) -> Value:
        divisor = loop.constant("q" if multiple == 1 else f"{multiple}q", multiple * self.q)
        taken = loop.compute("mul", quotient, divisor, f"quotient times {divisor.name}")
        return loop.compute("sub", low, taken, "remainder", bounds)
