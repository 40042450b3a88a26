"""RV32IM's multiplier, followed by one of HORCRUX's reductions."""

from functools import cache

from pqcore.codegen.kernel.bounds import WORD, Bounds
from pqcore.codegen.kernel.loop import Loop
from pqcore.codegen.kernel.ops import Value
from pqcore.isa.fields import signed
from pqcore.primitives.backends.base import Factor, TwoValues
from pqcore.primitives.backends.fraction import FractionBackend
from pqcore.primitives.backends.montgomery import MontgomeryForm
from pqcore.reference import MLKEM

from .reduce import BARRETT_D, BARRETT_K, MONTGOMERY_D, MONTGOMERY_K

HALF_BITS = 16
HALF = Bounds.signed(HALF_BITS)


class HorcruxMldsa(MontgomeryForm):
    """Five instructions a butterfly, and one word a twiddle."""

    description = "RV32IM and montg_d"

    def multiply(self, loop: Loop, a: Value, b: Value, role: str) -> Value:
        words = (loop.compute(mnemonic, a, b, role) for mnemonic in ("mul", "mulh"))
        bounds = _montgomery_bounds(a.bounds * b.bounds, self.q, 32)
        return loop.apply(MONTGOMERY_D, *words, role="over 2^32", bounds=bounds)[0]

    def shrink(self, loop: Loop, x: Value) -> Value:
        # It takes q away for each 2^23, so each leaves their difference behind.
        most = (1 << 22) + ((x.bounds.magnitude >> 23) + 1) * ((1 << 23) - self.q)
        return loop.apply(BARRETT_D, x, role="remainder", bounds=Bounds.around_zero(most))[0]

    def reduce(self, loop: Loop, x: Value) -> Value:
        if x.bounds not in Bounds(-self.q, self.q - 1):
            x = self.shrink(loop, x)
        negative = loop.compute("srai", x, 31, "negative?")
        shortfall = loop.compute("and", negative, loop.constant("q", self.q), "q or 0")
        return loop.compute("add", x, shortfall, "mod q", self.canonical)


class HorcruxMlkem(FractionBackend):
    """A fractional multiplication is already two instructions. `montg_k` serves where a
    multiplicand may be negative, as in the inverse transform, since it needs no bias."""

    description = "RV32IM, montg_k and barrett_k"

    def inverse(self, loop: Loop, a: Value, b: Value, z: Factor, *, sums_left: int) -> TwoValues:
        difference = loop.sub(a, b, "difference")
        return loop.add(a, b, "sum"), self.scale(loop, difference, z)

    def scale(self, loop: Loop, x: Value, z: Factor) -> Value:
        if x.bounds in self.exact:
            return super().scale(loop, x, z)
        words = [((each << HALF_BITS) + self.q // 2) % self.q - self.q // 2 for each in z.residues]
        product = loop.mul(x, loop.constant(f"{z.name}, Montgomery form", words), f"times {z.name}")
        bounds = _montgomery_bounds(product.bounds, self.q, HALF_BITS)
        return loop.apply(MONTGOMERY_K, product, role="over 2^16", bounds=bounds)[0]

    def shrink(self, loop: Loop, x: Value) -> Value:
        if x.bounds in HALF:
            return loop.apply(BARRETT_K, x, role="mod q", bounds=_barrett_bounds(x.bounds))[0]
        if x.bounds.low < 0 and x.bounds * self.centred in WORD:
            return self.scale(loop, x, Factor("1", [1] * loop.count))
        return super().shrink(loop, x)

    def reduce(self, loop: Loop, x: Value) -> Value:
        if x.bounds in HALF:
            x = self.shrink(loop, x)
            return x if x.bounds in self.canonical else self.shrink(loop, x)
        return super().reduce(loop, x)


def _montgomery_bounds(x: Bounds, q: int, bits: int) -> Bounds:
    return Bounds((x.low >> bits) - q, x.high >> bits)


@cache
def _barrett_bounds(x: Bounds) -> Bounds:
    results = [signed(BARRETT_K.evaluate(each)[0]) for each in range(x.low, min(x.high, 0) + 1)]
    return Bounds(min([0, *results]), MLKEM.q - 1)
