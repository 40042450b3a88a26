"""What the passes ask of a back end."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Loop
from pqcore.codegen.kernel.ops import Value
from pqcore.isa.instruction import Instruction
from pqcore.primitives.backends import canonical
from pqcore.primitives.contract import Shared

TwoValues = tuple[Value, Value]


@dataclass(frozen=True)
class Factor:
    """A known multiplier, such as a twiddle: one residue mod q for each iteration of the loop."""

    name: str
    residues: Sequence[int]


class Backend(ABC):
    """Each method appends instructions to a loop, and returns values congruent to the result."""

    description: str
    # What the kernels give each other. Both ranges include [0, q).
    coefficients: Bounds  # from the inverse NTT
    transformed: Bounds  # from the NTT
    products: Bounds | None = None  # if the product of two transforms may lie beyond `transformed`
    multiplier: Instruction | None = None  # if one instruction makes a twiddle from two others

    def __init__(self, q: int, roles: Mapping[str, Instruction]) -> None:
        """`roles` has the core's instruction for each operation mod q that it has one for."""
        self.q, self.roles = q, roles
        self.canonical = Bounds(0, q - 1)
        self.signed = Bounds.around_zero(q - 1)
        self.summands = self.canonical  # what `add` and `sub` take
        self.size = 2 if self.canonical in Bounds.signed(16) else 4  # bytes in a coefficient
        self.storable = Bounds.signed(8 * self.size)

    @property
    def ranges(self) -> dict[Shared, Bounds]:
        return {
            Shared.COEFFICIENTS: self.coefficients,
            Shared.TRANSFORM: self.transformed,
            Shared.PRODUCT: self.products or self.transformed,
        }

    def operand_bounds(self, operation: str) -> list[Bounds]:
        role = self.roles[operation].role
        return [Bounds.of(each) for each in role.operands] if role else []

    def can(self, operation: str, *operands: Value) -> bool:
        """Whether an instruction with that role takes these first operands as they are."""
        return operation in self.roles and all(
            x.bounds in bounds
            for x, bounds in zip(operands, self.operand_bounds(operation), strict=False)
        )

    def by_role(self, loop: Loop, operation: str, a: Value, b: Value, comment: str) -> Value:
        return loop.apply(self.roles[operation], a, b, role=comment, bounds=self.canonical)[0]

    def scaled_by_role(self, loop: Loop, x: Value, z: Factor) -> Value:
        return self.by_role(loop, "mul", x, loop.constant(z.name, z.residues), f"times {z.name}")

    def takes(self, *given: Bounds) -> Bounds:
        """A function of <pqcore/ntt.h> takes (-q, q), besides what the others give it."""
        return Bounds.covering([self.signed, *given])

    @abstractmethod
    def forward(self, loop: Loop, a: Value, b: Value, z: Factor, *, layers_left: int) -> TwoValues:
        """Cooley-Tukey: a + b z and a - b z. `layers_left` more layers follow this one."""

    def forward_with_gain(
        self, loop: Loop, a: Value, b: Value, z: int, *, layers_left: int
    ) -> tuple[TwoValues, int] | None:
        """`forward`'s results times some factor, and that factor, if this saves instructions."""
        return None

    @abstractmethod
    def inverse(self, loop: Loop, a: Value, b: Value, z: Factor, *, sums_left: int) -> TwoValues:
        """Gentleman-Sande: a + b and (a - b) z.

        The sum goes on to be the `a` of `sums_left` more butterflies of this pass.
        """

    @abstractmethod
    def scale(self, loop: Loop, x: Value, z: Factor) -> Value:
        """x z, no larger than about q."""

    @abstractmethod
    def product(self, loop: Loop, a: Value, b: Value) -> Value:
        """a b, small enough that two such can be added."""

    def product_within(self, loop: Loop, a: Value, b: Value, bounds: Bounds) -> Value:
        return self.fit(loop, self.product(loop, a, b), bounds)

    def linear_product(
        self, loop: Loop, f: TwoValues, g: TwoValues, zeta: Factor, sign: int
    ) -> TwoValues:
        """(f0 + f1 X)(g0 + g1 X) mod X^2 - sign zeta."""
        gamma = Factor("gamma", [sign * residue % self.q for residue in zeta.residues])
        wrapped = self.product(loop, f[1], self.scale(loop, g[1], gamma))
        even = loop.add(self.product(loop, f[0], g[0]), wrapped, "f0 g0 + f1 g1 gamma")
        crossed = self.product(loop, f[0], g[1]), self.product(loop, f[1], g[0])
        return even, loop.add(*crossed, "f0 g1 + f1 g0")

    def shrink(self, loop: Loop, x: Value) -> Value:
        """x, no larger than about q, by the cheapest means."""
        return self.reduce(loop, x)

    def reduce(self, loop: Loop, x: Value) -> Value:
        """Any x, to [0, q)."""
        if self.can("mul", x):
            return self.scaled_by_role(loop, x, Factor("1", [1] * loop.count))
        return canonical.reduce(loop, x, self.q)

    def fit(self, loop: Loop, x: Value, bounds: Bounds) -> Value:
        """x within `bounds`. It is reduced only if its worst case lies outside them."""
        if x.bounds in bounds:
            return x
        before = len(loop.ops)
        if (shrunk := self.shrink(loop, x)).bounds in bounds:
            return shrunk
        del loop.ops[before:]  # it was not enough, and a full reduction has no need of it
        x = self.reduce(loop, x)
        bounds.require(x.bounds)
        return x

    def add(self, loop: Loop, a: Value, b: Value) -> Value:
        """a + b, from `summands` to [0, q)."""
        if self.can("add", a, b):
            return self.by_role(loop, "add", a, b, "sum")
        return canonical.add(loop, a, b, self.q)

    def sub(self, loop: Loop, a: Value, b: Value) -> Value:
        """a - b, from `summands` to [0, q)."""
        if self.can("sub", a, b):
            return self.by_role(loop, "sub", a, b, "difference")
        return canonical.sub(loop, a, b, self.q)
