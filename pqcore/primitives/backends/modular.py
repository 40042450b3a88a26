"""Instructions that have roles: a butterfly, or add, sub and mul. Every value stays in [0, q).

A butterfly can stand in for any operation that the core lacks.
"""

from collections.abc import Collection, Mapping
from functools import reduce
from operator import and_

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Loop
from pqcore.codegen.kernel.ops import Value
from pqcore.isa.instruction import Instruction
from pqcore.primitives.backends.base import Backend, Factor, TwoValues


class ModularBackend(Backend):
    description = "modular instructions"

    @staticmethod
    def can_use(roles: Collection[str]) -> bool:
        return "ct" in roles or "gs" in roles or {"add", "sub", "mul"} <= {*roles}

    def __init__(self, q: int, roles: Mapping[str, Instruction]) -> None:
        super().__init__(q, roles)
        self.coefficients = self.transformed = self.canonical
        self.summands = reduce(and_, (self.operand_bounds(each)[0] for each in roles))
        self.multiplier = roles.get("mul")
        self._butterfly = next((each for each in ("ct", "gs") if each in roles), None)
        self._fitted: dict[tuple[Value, Bounds], Value] = {}

    def forward(self, loop: Loop, a: Value, b: Value, z: Factor, *, layers_left: int) -> TwoValues:
        if "ct" in self.roles:
            return self._both_results(loop, "ct", a, b, loop.constant(z.name, z.residues))
        t = self.scale(loop, b, z)
        if self._butterfly:
            return self._sum_and_difference(loop, a, t)
        return self.add(loop, a, t), self.sub(loop, a, t)

    def inverse(self, loop: Loop, a: Value, b: Value, z: Factor, *, sums_left: int) -> TwoValues:
        if "gs" in self.roles:
            return self._both_results(loop, "gs", a, b, loop.constant(z.name, z.residues))
        if self._butterfly:
            total, difference = self._sum_and_difference(loop, a, b)
        else:
            difference, total = self.sub(loop, a, b), self.add(loop, a, b)
        return total, self.scale(loop, difference, z)

    def scale(self, loop: Loop, x: Value, z: Factor) -> Value:
        return self.product(loop, x, loop.constant(z.name, z.residues), f"times {z.name}")

    def product(self, loop: Loop, a: Value, b: Value, comment: str = "product") -> Value:
        if "mul" in self.roles:
            return self._apply(loop, "mul", a, b, comment=comment)[0]
        if "ct" in self.roles:
            return self._both_results(loop, "ct", loop.constant("0", 0), a, b)[0]
        return self._both_results(loop, "gs", a, loop.constant("0", 0), b)[1]

    def linear_product(
        self, loop: Loop, f: TwoValues, g: TwoValues, zeta: Factor, sign: int
    ) -> TwoValues:
        # The two signs share one constant, which halves the table loads.
        z = loop.constant(zeta.name, zeta.residues)
        top, bottom = self.product(loop, f[1], g[1]), self.product(loop, f[0], g[0])
        odd = self.accumulate(loop, self.product(loop, f[0], g[1]), f[1], g[0])
        return self.accumulate(loop, bottom, top, z, sign), odd

    def add(self, loop: Loop, a: Value, b: Value) -> Value:
        if "add" in self.roles:
            return self._apply(loop, "add", a, b, comment="sum")[0]
        return self._sum_and_difference(loop, a, b)[0]

    def sub(self, loop: Loop, a: Value, b: Value) -> Value:
        if "sub" in self.roles:
            return self._apply(loop, "sub", a, b, comment="difference")[0]
        return self._sum_and_difference(loop, a, b)[1]

    def accumulate(self, loop: Loop, total: Value, a: Value, b: Value, sign: int = 1) -> Value:
        """total + sign a b: one half of a Cooley-Tukey butterfly, which may overwrite `a` too."""
        if "ct" in self.roles:
            plus, minus = self._both_results(loop, "ct", total, a, b)
            return plus if sign > 0 else minus
        return (self.add if sign > 0 else self.sub)(loop, total, self.product(loop, a, b))

    def _sum_and_difference(self, loop: Loop, a: Value, b: Value) -> TwoValues:
        assert self._butterfly
        return self._both_results(loop, self._butterfly, a, b, loop.constant("1", 1))

    def _both_results(self, loop: Loop, operation: str, a: Value, b: Value, z: Value) -> TwoValues:
        first, second = self._apply(loop, operation, a, b, z)
        return first, second

    def _apply(
        self, loop: Loop, operation: str, *operands: Value, comment: str = ""
    ) -> tuple[Value, ...]:
        """An operand that the instruction might not take is reduced first, once."""
        keys = list(zip(operands, self.operand_bounds(operation), strict=True))
        for key in keys:
            self._fitted[key] = self._fitted.get(key) or self.fit(loop, *key)
        sources = (self._fitted[key] for key in keys)
        return loop.apply(self.roles[operation], *sources, role=comment, bounds=self.canonical)
