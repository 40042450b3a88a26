"""What the back ends that work on signed, lazily reduced values share."""

from collections.abc import Mapping

from pqcore.codegen.kernel.bounds import WORD, Bounds
from pqcore.codegen.kernel.loop import Loop
from pqcore.codegen.kernel.ops import Value
from pqcore.isa.instruction import Instruction
from pqcore.primitives.backends.base import Backend, Factor, TwoValues

HALF_WORD_RANGE = Bounds.around_zero(WORD.high // 2)  # two such can be added or subtracted


class SignedBackend(Backend):
    def __init__(self, q: int, roles: Mapping[str, Instruction]) -> None:
        super().__init__(q, roles)
        # 5q holds a sum of four products. From there, ten forward layers stay within 16q.
        self.coefficients = Bounds.around_zero(min(5 * q, self.storable.high))
        self.transformed = Bounds.around_zero(min(16 * q, self.storable.high))

    def forward(self, loop: Loop, a: Value, b: Value, z: Factor, *, layers_left: int) -> TwoValues:
        t = self.scale(loop, b, z)
        return loop.add(a, t, "sum"), loop.sub(a, t, "difference")

    def inverse(self, loop: Loop, a: Value, b: Value, z: Factor, *, sums_left: int) -> TwoValues:
        a, b = self.fit(loop, a, HALF_WORD_RANGE), self.fit(loop, b, HALF_WORD_RANGE)
        difference = loop.sub(a, b, "difference")
        return loop.add(a, b, "sum"), self.scale(loop, difference, z)

    def centred(self, residue: int) -> int:
        """From [0, q) to (-q / 2, q / 2)."""
        return residue - self.q * (2 * residue > self.q)
