"""How generated kernels use the Montgomery butterflies: one instruction each."""

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Loop
from pqcore.codegen.kernel.ops import Value
from pqcore.primitives.backends.base import Factor, TwoValues
from pqcore.primitives.backends.montgomery import RADIX, MontgomeryForm
from pqcore.primitives.backends.signed import HALF_WORD_RANGE

from .instructions import RECORDS


class MontgomeryBackend(MontgomeryForm):
    description = "Montgomery instructions"
    multiplier = RECORDS["mul"]

    def forward(self, loop: Loop, a: Value, b: Value, z: Factor, *, layers_left: int) -> TwoValues:
        return self._cooley_tukey(loop, a, b, self._constant(loop, z))

    def inverse(self, loop: Loop, a: Value, b: Value, z: Factor, *, sums_left: int) -> TwoValues:
        a, b = self.fit(loop, a, HALF_WORD_RANGE), self.fit(loop, b, HALF_WORD_RANGE)
        twiddle = self._constant(loop, z)
        product = self._reduced((a.bounds - b.bounds) * twiddle.bounds)
        total, scaled = loop.apply(
            RECORDS["gs"], a, b, twiddle, bounds=(a.bounds + b.bounds, product)
        )
        return total, scaled

    def multiply(self, loop: Loop, a: Value, b: Value, role: str) -> Value:
        bounds = self._reduced(a.bounds * b.bounds)
        return loop.apply(RECORDS["mul"], a, b, role=role, bounds=bounds)[0]

    def accumulate(self, loop: Loop, total: Value, a: Value, b: Value) -> Value:
        return self._cooley_tukey(loop, total, a, b)[0]

    def shrink(self, loop: Loop, x: Value) -> Value:
        return self.scale(loop, x, Factor("1", [1] * loop.count))

    def _cooley_tukey(self, loop: Loop, a: Value, b: Value, z: Value) -> TwoValues:
        t = self._reduced(b.bounds * z.bounds)
        plus, minus = loop.apply(RECORDS["ct"], a, b, z, bounds=(a.bounds + t, a.bounds - t))
        return plus, minus

    def _reduced(self, product: Bounds) -> Bounds:
        """(x - t q) / 2^32, where t is a signed word."""
        return Bounds.around_zero((product.magnitude + self.q * RADIX // 2) // RADIX)
