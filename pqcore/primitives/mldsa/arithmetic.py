"""Steps on single coefficients. An extension may provide those that round or compare."""

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Loop
from pqcore.codegen.kernel.ops import Value
from pqcore.codegen.target import Target
from pqcore.primitives.backends.modular import ModularBackend
from pqcore.primitives.choice import step
from pqcore.primitives.mldsa.parameters import T0_BITS, T1_BITS, ParameterSet, Q
from pqcore.primitives.ranges import library_backend
from pqcore.reference import MLDSA

CANONICAL = Bounds(0, Q - 1)
BIT = Bounds(0, 1)
RECIPROCAL_SHIFT = 16  # with 48 bits of 1 / (2 gamma2), a 24-bit number divides exactly


class Arithmetic:
    """Unless a method says otherwise, it takes and gives values in [0, q)."""

    def __init__(self, target: Target) -> None:
        self.target, self.backend = target, library_backend(target, MLDSA)

    def reduced(self, loop: Loop, x: Value) -> Value:
        """Takes any value."""
        return x if x.bounds in CANONICAL else self.backend.reduce(loop, x)

    def add(self, loop: Loop, a: Value, b: Value) -> Value:
        """Takes the inverse NTT's output too."""
        if a.bounds in CANONICAL and b.bounds in CANONICAL:
            return self.backend.add(loop, a, b)
        return self.reduced(loop, loop.add(a, b, "sum"))

    def sub(self, loop: Loop, a: Value, b: Value) -> Value:
        """Takes the inverse NTT's output too."""
        is_modular = isinstance(self.backend, ModularBackend)
        takes = Bounds.covering([CANONICAL, self.backend.summands]) if is_modular else CANONICAL
        if a.bounds in CANONICAL and b.bounds in takes:
            return self.backend.sub(loop, a, b)
        return self.reduced(loop, loop.sub(a, b, "difference"))

    def subtract_from(self, loop: Loop, top: int, x: Value) -> Value:
        """top - x, which turns a packed field into its coefficient, and back."""
        return self.sub(loop, loop.constant(str(top), top), x)

    def exceeds(self, loop: Loop, flag: Value | None, x: Value, bound: int) -> Value:
        """1 if `flag` is, or if |x mod± q| >= bound."""
        least = loop.constant("bound", bound)
        if provided := step(self.target, "mldsa exceeds", None):
            return provided(loop, flag or "zero", x, least)
        above = loop.sub(x, least, "above the bound")
        span = loop.constant("how many are too large", Q - 2 * bound + 1)
        large = loop.compute("sltu", above, span, "too large?", BIT)
        return loop.compute("or", flag, large, "any so far?", BIT) if flag else large

    def power2round(self, loop: Loop, a: Value, b: Value) -> tuple[Value, Value]:
        """t1, and 2^12 - t0 in the low 13 bits, for t = a + b. It takes what `add` takes."""
        if provided := step(self.target, "mldsa power2round", None):
            t1, t0 = provided(loop, self.reduced(loop, a), self.reduced(loop, b))
            t1.bounds, t0.bounds = Bounds.unsigned(T1_BITS), Bounds.unsigned(T0_BITS)
            return t1, t0
        t, half = self.add(loop, a, b), 1 << (T0_BITS - 1)
        raised = loop.add(t, loop.constant("2^12 - 1", half - 1), "round")
        t1 = loop.compute("srli", raised, T0_BITS, "t1", Bounds.unsigned(T1_BITS))
        return t1, loop.sub(loop.constant("2^12", half), t, "2^12 - t0")

    def high_bits(self, loop: Loop, r: Value, p: ParameterSet) -> Value:
        bounds = Bounds(0, p.w1_values - 1)
        if provided := step(self.target, f"mldsa high bits {p.gamma2_divisor}", None):
            return provided(loop, r, bounds)
        raised = loop.add(r, loop.constant("gamma2 - 1", p.gamma2 - 1), "round")
        reciprocal = -(-(1 << (32 + RECIPROCAL_SHIFT)) // (2 * p.gamma2))
        scaled = loop.compute("mulhu", raised, loop.constant("1 / 2 gamma2", reciprocal), "divide")
        quotient = loop.compute("srli", scaled, RECIPROCAL_SHIFT, "quotient")
        if p.w1_values == 1 << p.w1_bits:
            return loop.compute("andi", quotient, p.w1_values - 1, "the largest wraps", bounds)
        stays = loop.compute("sltiu", quotient, p.w1_values, "below the largest?")
        return loop.compute("mul", quotient, stays, "the largest wraps", bounds)

    def low_bits(self, loop: Loop, r: Value, p: ParameterSet) -> Value:
        """LowBits(r) mod q, which is r - 2 gamma2 HighBits(r). It may overwrite `r`."""
        r1, alpha = self.high_bits(loop, r, p), loop.constant("2 gamma2", 2 * p.gamma2)
        if isinstance(self.backend, ModularBackend) and "ct" in self.backend.roles:
            return self.backend.accumulate(loop, r, r1, alpha, sign=-1)
        return self.sub(loop, r, loop.mul(r1, alpha, "2 gamma2 r1"))
