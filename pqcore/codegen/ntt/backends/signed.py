"""What the back ends that work on signed, lazily reduced values share."""

from pqcore.codegen.kernel.bounds import WORD, Bounds
from pqcore.codegen.ntt.backends.base import Backend

HALF_WORD_RANGE = Bounds.around_zero(WORD.high // 2)  # two such can be added or subtracted


class SignedBackend(Backend):
    def __init__(self, q: int) -> None:
        super().__init__(q)
        # 5q holds a sum of four products. From there, ten forward layers stay within 16q.
        self.coefficients = Bounds.around_zero(min(5 * q, self.storable.high))
        self.transformed = Bounds.around_zero(min(16 * q, self.storable.high))

    def centred(self, residue: int) -> int:
        """From [0, q) to (-q / 2, q / 2)."""
        return residue - self.q * (2 * residue > self.q)
