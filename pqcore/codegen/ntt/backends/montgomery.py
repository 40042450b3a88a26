"""Montgomery butterflies: one instruction each, on signed, lazily reduced values.

Every multiplication also divides by 2^32. Known factors are stored times 2^32, which cancels that.
"""

from abc import abstractmethod
from collections.abc import Mapping

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Constant, Loop, Multiplier, Value
from pqcore.codegen.ntt.backends.base import Factor, Pair
from pqcore.codegen.ntt.backends.signed import HALF_WORD_RANGE, SignedBackend
from pqcore.isa.montgomery import RADIX, Montgomery


class MontgomeryForm(SignedBackend):
    """What follows from a multiplication that also divides by 2^32."""

    @abstractmethod
    def multiply(self, loop: Loop, a: Value, b: Value, role: str) -> Value:
        """a b / 2^32"""

    def accumulate(self, loop: Loop, total: Value, a: Value, b: Value) -> Value:
        """total + a b / 2^32. It may overwrite `total` and `a`."""
        return loop.add(total, self.multiply(loop, a, b, "product"), "sum")

    def restore(self, loop: Loop, x: Value) -> Value:
        """x 2^32"""
        return self.scale(loop, x, Factor("2^32", [RADIX % self.q] * loop.count))

    def scale(self, loop: Loop, x: Value, z: Factor) -> Value:
        return self.multiply(loop, x, self._constant(loop, z), f"times {z.name}")

    def product(self, loop: Loop, a: Value, b: Value) -> Value:
        return self.multiply(loop, self.restore(loop, a), b, "product")

    def _constant(self, loop: Loop, z: Factor) -> Constant:
        words = [self.centred(residue * RADIX % self.q) for residue in z.residues]
        return loop.constant(f"{z.name}, Montgomery form", words)


class MontgomeryBackend(MontgomeryForm):
    REQUIRED = frozenset({"mul", "ct", "gs"})
    description = "Montgomery instructions"

    def __init__(self, q: int, mnemonics: Mapping[str, str]) -> None:
        """`mnemonics` names the instruction for each operation."""
        super().__init__(q)
        self.mnemonics = mnemonics
        self.multiplier = Multiplier(mnemonics["mul"], Montgomery(q).mul)

    def forward(self, loop: Loop, a: Value, b: Value, z: Factor, *, layers_left: int) -> Pair:
        return self._cooley_tukey(loop, a, b, self._constant(loop, z))

    def inverse(self, loop: Loop, a: Value, b: Value, z: Factor, *, sums_left: int) -> Pair:
        a, b = self.fit(loop, a, HALF_WORD_RANGE), self.fit(loop, b, HALF_WORD_RANGE)
        twiddle = self._constant(loop, z)
        product = self._reduced((a.bounds - b.bounds) * twiddle.bounds)
        return loop.butterfly(self.mnemonics["gs"], a, b, twiddle, (a.bounds + b.bounds, product))

    def multiply(self, loop: Loop, a: Value, b: Value, role: str) -> Value:
        return loop.compute(self.mnemonics["mul"], a, b, role, self._reduced(a.bounds * b.bounds))

    def accumulate(self, loop: Loop, total: Value, a: Value, b: Value) -> Value:
        return self._cooley_tukey(loop, total, a, b)[0]

    def shrink(self, loop: Loop, x: Value) -> Value:
        return self.scale(loop, x, Factor("1", [1] * loop.count))

    def _cooley_tukey(self, loop: Loop, a: Value, b: Value, z: Value) -> Pair:
        t = self._reduced(b.bounds * z.bounds)
        return loop.butterfly(self.mnemonics["ct"], a, b, z, (a.bounds + t, a.bounds - t))

    def _reduced(self, product: Bounds) -> Bounds:
        """(x - t q) / 2^32, where t is a signed word."""
        return Bounds.around_zero((product.magnitude + self.q * RADIX // 2) // RADIX)
