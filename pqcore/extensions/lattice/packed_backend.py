"""ML-KEM on two coefficients a word, with `lattice`. Bounds are those of each half.

Neighbouring coefficients always share a twiddle, so the NTT is that of a ring of 128 words.
"""

from collections.abc import Iterable, Sequence

from pqcore.codegen.kernel.bounds import WORD, Bounds
from pqcore.codegen.kernel.loop import Loop
from pqcore.codegen.kernel.ops import WORD_BYTES, Constant, Value
from pqcore.codegen.target import Target
from pqcore.primitives.backends.base import Backend, Factor, TwoValues
from pqcore.primitives.mlkem.parameters import Q, packed
from pqcore.reference import MLKEM, Ring

WORD_RING = Ring(q=MLKEM.q, n=MLKEM.n // 2, root=MLKEM.root)


class PackedBackend(Backend):
    description = "instructions on two coefficients a word; indices count words"

    def __init__(self, target: Target) -> None:
        super().__init__(Q, {})
        self._records = target.usable
        self.coefficients = self.transformed = self.canonical
        self.summands = self.signed
        self.size = WORD_BYTES
        self.multiplier = self._records.get("lattice.mul2")

    def apply(
        self, loop: Loop, name: str, *sources: Value, role: str = "", bounds: Bounds = WORD
    ) -> tuple[Value, ...]:
        return loop.apply(self._records[f"lattice.{name}"], *sources, role=role, bounds=bounds)

    def forward(self, loop: Loop, a: Value, b: Value, z: Factor, *, layers_left: int) -> TwoValues:
        return self._butterfly(loop, "ct2", a, b, self._twice(loop, z))

    def inverse(self, loop: Loop, a: Value, b: Value, z: Factor, *, sums_left: int) -> TwoValues:
        return self._butterfly(loop, "gs2", a, b, self._twice(loop, z))

    def scale(self, loop: Loop, x: Value, z: Factor) -> Value:
        return self.product(loop, x, self._twice(loop, z))

    def product(self, loop: Loop, a: Value, b: Value) -> Value:
        return self.apply(loop, "mul2", a, b, role="product", bounds=self.canonical)[0]

    def add(self, loop: Loop, a: Value, b: Value) -> Value:
        return self.forward(loop, a, b, Factor("1", [1] * loop.count), layers_left=0)[0]

    def sub(self, loop: Loop, a: Value, b: Value) -> Value:
        return self.forward(loop, a, b, Factor("1", [1] * loop.count), layers_left=0)[1]

    def dot(self, loop: Loop, terms: Iterable[TwoValues], gammas: Sequence[int]) -> Value:
        """The sum of (f0 + f1 X)(g0 + g1 X) mod X^2 - gamma."""
        straight = None  # the sums of f0 g0 and of f1 g1
        crossed = loop.compute("addi", "zero", 0, "no products yet")  # of f0 g1 and of f1 g0
        for f, g in terms:
            (crossed,) = self.apply(loop, "cross2", crossed, f, g, role="crossed")
            if straight is None:
                straight = self.product(loop, f, g)
            else:
                straight, _ = self._butterfly(loop, "ct2", straight, f, g)
        assert straight is not None
        weights = loop.constant("gamma and 1", [packed(gamma, 1) for gamma in gammas])
        return self.apply(
            loop, "fold2", straight, crossed, weights, role="fold", bounds=self.canonical
        )[0]

    def _twice(self, loop: Loop, z: Factor) -> Constant:
        return loop.constant(z.name, [packed(each, each) for each in z.residues])

    def _butterfly(self, loop: Loop, name: str, a: Value, b: Value, z: Value) -> TwoValues:
        first, second = self.apply(loop, name, a, b, z, bounds=self.canonical)
        return first, second
