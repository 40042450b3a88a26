"""Plain RV32IM for a small modulus: two instructions a multiplication, as in Plantard's method.

With z / q rounded up to a 32-bit fraction, `mul` gives the fractional part of x z / q, and the
high word of that times q is x z mod q. It is exact for 0 <= x <= 2^32 / q. A negative x would
round the wrong way, so multiples of q, called biases, keep every multiplicand at or above 0.
"""

from collections.abc import Mapping
from math import isqrt

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Loop
from pqcore.codegen.kernel.ops import Value
from pqcore.isa.instruction import Instruction
from pqcore.primitives.backends.base import Backend, Factor, TwoValues


class FractionBackend(Backend):
    MODULUS_LIMIT = 1 << 12  # above it, the exact range leaves sums too little room to grow
    description = "RV32IM, fractional multiplication"

    def __init__(self, q: int, roles: Mapping[str, Instruction]) -> None:
        super().__init__(q, roles)
        self.exact = Bounds(0, (1 << 32) // q)
        self.centred = Bounds(-(q + 1) // 2, q // 2)
        self.coefficients = Bounds(0, 2 * q)
        self.transformed = Bounds(0, self.storable.high)

    def forward(self, loop: Loop, a: Value, b: Value, z: Factor, *, layers_left: int) -> TwoValues:
        # Both results inherit a's bias, so one in the first layer lasts through all the others.
        if self.can("mul", b):
            a = self._at_least(loop, a, (layers_left + 1) * self.q)
            t = self.scaled_by_role(loop, b, z)
        else:
            a = self._at_least(loop, a, (layers_left + 1) * self.centred.magnitude)
            t = self._times_q(loop, "mulh", self._fraction(loop, b, z), self.centred)
        return loop.add(a, t, "sum"), loop.sub(a, t, "difference")

    def forward_with_gain(
        self, loop: Loop, a: Value, b: Value, z: int, *, layers_left: int
    ) -> tuple[TwoValues, int] | None:
        """Spares a negative b its bias. Mod 3329, z = 1729 is 52 / 25 or its negative, and
        25 a + 52 b is small enough to need no reduction.
        """
        gain, weight = self._small_ratio(z)
        growth = layers_left * self.centred.magnitude
        term = b.bounds * Bounds(weight, weight)
        largest = gain * (a.bounds.high - a.bounds.low) + 2 * (term.magnitude + growth) + self.q
        if b.bounds.low >= 0 or self.can("mul", b) or largest > self.exact.high:
            return None
        a = loop.mul(a, loop.constant("gain", gain), "times the gain")
        t = loop.mul(b, loop.constant("gain zeta", weight), "times gain zeta")
        a = self._at_least(loop, a, term.magnitude + growth)
        return (loop.add(a, t, "sum"), loop.sub(a, t, "difference")), gain

    def inverse(self, loop: Loop, a: Value, b: Value, z: Factor, *, sums_left: int) -> TwoValues:
        # For a, b, and a bias as large as b.
        room = Bounds(-self.exact.high // 8, self.exact.high // 3)
        a, b = self.fit(loop, a, room), self.fit(loop, b, room)
        lasting = _largest_partner(b.bounds.high, sums_left)
        if sums_left and a.bounds.low < b.bounds.high and lasting < room.high:
            a = self._at_least(loop, a, lasting)  # the sum inherits it, and needs none of its own
        difference = loop.sub(a, b, "difference")
        return loop.add(a, b, "sum"), self.scale(loop, difference, z)

    def scale(self, loop: Loop, x: Value, z: Factor) -> Value:
        if self.can("mul", x):
            return self.scaled_by_role(loop, x, z)
        return self._times_q(loop, "mulhu", self._fraction(loop, x, z), self.canonical)

    def product(self, loop: Loop, a: Value, b: Value) -> Value:
        return loop.mul(a, b, "product")

    def shrink(self, loop: Loop, x: Value) -> Value:
        if self._bias(x, 0) + x.bounds.high <= self.exact.high:
            return self.scale(loop, x, Factor("1", [1] * loop.count))
        # Barrett reduction. Only a negative x can make the quotient too large.
        reciprocal = loop.constant("2^32 / q", (1 << 32) // self.q)
        quotient = loop.compute("mulh", x, reciprocal, "quotient")
        taken = loop.compute("mul", quotient, loop.constant("q", self.q), "quotient times q")
        low, high = (end * self.q >> 32 for end in (x.bounds.low, x.bounds.high))
        return loop.compute(
            "sub", x, taken, "remainder", Bounds(min(0, low), self.q + max(0, high))
        )

    def _small_ratio(self, z: int) -> tuple[int, int]:
        """A positive v and a u with z = u / v mod q. Some v up to the root of q has u as small."""
        half = self.q // 2
        ratios = ((v, (v * z + half) % self.q - half) for v in range(1, isqrt(self.q) + 1))
        return min(ratios, key=lambda ratio: ratio[0] + abs(ratio[1]))

    def _fraction(self, loop: Loop, x: Value, z: Factor) -> Value:
        x = self._at_least(loop, x, 0)
        self.exact.require(x.bounds)
        ratios = [_divide_up(residue << 32, self.q) for residue in z.residues]
        ratio = loop.constant(f"{z.name} / q", ratios)
        return loop.compute("mul", x, ratio, f"times {z.name} / q")

    def _times_q(self, loop: Loop, mnemonic: str, fraction: Value, bounds: Bounds) -> Value:
        return loop.compute(mnemonic, fraction, loop.constant("q", self.q), "remainder", bounds)

    def _at_least(self, loop: Loop, x: Value, least: int) -> Value:
        if not (bias := self._bias(x, least)):
            return x
        name = "q" if bias == self.q else f"{bias // self.q}q"
        return loop.add(x, loop.constant(name, bias), "bias")

    def _bias(self, x: Value, least: int) -> int:
        return max(0, _divide_up(least - x.bounds.low, self.q)) * self.q


def _largest_partner(input_high: int, layers: int) -> int:
    """How large a `b` can be after `layers` layers of sums of such inputs, biases included.

    It only sizes a bias: where it falls short, the difference gets another.
    """
    partners = [input_high, 2 * input_high]
    while len(partners) <= layers:
        partners.append(input_high + sum(partners) + partners[-1])
    return partners[layers]


def _divide_up(numerator: int, denominator: int) -> int:
    return -(-numerator // denominator)
