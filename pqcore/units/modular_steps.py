"""The pipeline that the modular units share. It multiplies modulo any one of their moduli:

    operands -> multiply -> Barrett quotient -> remainder -> correct

Operands may be negative. Each gets q or 2q added before it is used, so the rest is unsigned.
"""

from collections.abc import Sequence

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value

from pqcore.units.logic import Along, named, one_hot_mux, registered_if
from pqcore.units.modular import add_if_negative, barrett, subtract_if_above
from pqcore.units.product import partial_products, sum_partial_products

# The steps that are followed by a register, by latency. More latency goes after the outputs.
_CUTS = {
    1: (),
    2: ("product",),
    3: ("partials", "remainder"),
    4: ("operands", "partials", "remainder"),
    5: ("operands", "partials", "quotient", "reduced"),
    6: ("operands", "partials", "product", "quotient", "reduced"),
}


def width_of(moduli: Sequence[int]) -> int:
    return max(barrett(q).width for q in moduli)


class ModularSteps:
    """Adds its logic to `m`, step by step. `along` holds what the later steps need, so `q` and
    `mask` are always those of the instruction that has reached the latest step."""

    def __init__(self, m: Module, moduli: Sequence[int], modulus: Value, latency: int) -> None:
        self._m, self._width = m, width_of(moduli)
        self._reducers = [barrett(q) for q in moduli]
        self._moduli, self._cuts = moduli, _CUTS[min(latency, max(_CUTS))]
        self.spare_cycles = latency - 1 - len(self._cuts)
        self.along = Along(m, self._cuts, modulus=modulus)

    def step(self, name: str, *values: Value) -> list[Signal]:
        self.along.keep_up(name)
        cut = name in self._cuts
        return [registered_if(cut, self._m, f"{name}{n}", each) for n, each in enumerate(values)]

    def q(self) -> Value:
        return self._per_modulus([Const(each, self._width) for each in self._moduli])

    def mask(self) -> Value:
        """As many ones as q has bits."""
        return self._per_modulus([Const((1 << r.width) - 1, self._width) for r in self._reducers])

    def operand(self, port: Signal) -> Value:
        """Above the modulus's own width, every bit becomes the sign."""
        extended = port[: self._width] & self.mask() | Mux(port[-1], ~self.mask(), 0)
        return named(self._m, f"{port.name}_cut", Cat(extended, port[-1]).as_signed())

    def positive(self, value: Value) -> Value:
        return add_if_negative(value, self.q()) & self.mask()

    def below_2q(self, value: Value) -> Value:
        """For a sum or a difference of two operands."""
        return add_if_negative(value, self.q().shift_left(1)) & Cat(1, self.mask())

    def multiply(self, x: Value, y: Value) -> Signal:
        partials = partial_products(self._m, x, y, is_cut="partials" in self._cuts)
        self.along.keep_up("partials")
        product = sum_partial_products(self._m, partials)
        return self.step("product", product[: 2 * self._width + 1])[0]

    def quotients(self, product: Value) -> list[Value]:
        """An estimate for each modulus."""
        return [each.quotient(product[: 2 * each.width + 1]) for each in self._reducers]

    def reduce(self, product: Value, quotients: Sequence[Value]) -> Signal:
        low, *kept = self.step("quotient", product[: self._width + 1], *quotients)
        remainders = [r.remainder(low, t) for r, t in zip(self._reducers, kept, strict=True)]
        (remainder,) = self.step("remainder", self._per_modulus(remainders))
        return self.step("reduced", subtract_if_above(remainder, self.q()))[0]

    def _per_modulus(self, values: Sequence[Value]) -> Value:
        if len(values) == 1:
            return values[0]
        return one_hot_mux((self.along["modulus"] == n, value) for n, value in enumerate(values))
