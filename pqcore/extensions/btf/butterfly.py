"""The Montgomery unit: a signed product and both butterflies, on one multiplier.

    operands -> multiply -> quotient t -> (product - t q) / 2^32 -> add and subtract

Gentleman-Sande subtracts before the multiplier and Cooley-Tukey after it. Beside the product
travels `held`, the value that it will be added to.
"""

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import enum, wiring
from amaranth.lib.wiring import In, Out

from pqcore.primitives.backends.montgomery import RADIX
from pqcore.units.logic import Along, registered, registered_if
from pqcore.units.modular import signed_digits
from pqcore.units.product import partial_products, sum_partial_products

# The steps that are followed by a register, by latency. More latency goes after the outputs.
_CUTS = {
    1: (),
    2: ("product",),
    3: ("partials", "quotient"),
    4: ("operands", "partials", "quotient"),
    5: ("operands", "partials", "quotient", "reduced"),
    6: ("operands", "partials", "product", "quotient", "reduced"),
}


def low_word_of_multiple(x: Value, factor: int) -> Value:
    """x * factor mod 2^32. The narrow terms are added first, for short adders."""
    total: Value = Const(0, 32)
    for sign, position in signed_digits(factor):
        upper, term = total[position:], x[: max(0, 32 - position)]
        total = Cat(total[:position], upper + term if sign > 0 else upper - term)[:32]
    return total


def high_word_of_multiple(x: Value, factor: int) -> Value:
    """floor(x * factor / 2^32). Bits below the next term can carry no more, so they are dropped."""
    total: Value = Const(0)
    dropped = 0
    for sign, position in reversed(signed_digits(factor)):
        total = total.shift_right(position - dropped)
        total, dropped = total + x if sign > 0 else total - x, position
    return total.shift_right(32 - dropped)


class MontgomeryButterfly(wiring.Component):
    """Takes new inputs every cycle; their outputs show `latency` - 1 clock edges later.

    | op  | a_out         | b_out           |
    |-----|---------------|-----------------|
    | MUL | mont(a b)     |                 |
    | CT  | a + mont(b z) | a - mont(b z)   |
    | GS  | a + b         | mont((a - b) z) |

    Words are signed and sums wrap. mont(x) is x / 2^32 mod q, at most |x| / 2^32 + q / 2 in size.
    """

    class Op(enum.Enum, shape=2):
        MUL = 0
        CT = 1
        GS = 2

    op: Signal
    a: Signal
    b: Signal
    z: Signal
    a_out: Signal
    b_out: Signal

    def __init__(self, *, q: int, latency: int) -> None:
        self.q = q
        self.latency = latency
        self._cuts = _CUTS[min(latency, max(_CUTS))]
        super().__init__(
            {
                "op": In(MontgomeryButterfly.Op),
                "a": In(32),
                "b": In(32),
                "z": In(32),
                "a_out": Out(32),
                "b_out": Out(32),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        a, b, Op = self.a, self.b, MontgomeryButterfly.Op
        is_mul, is_gs = self.op == Op.MUL, self.op == Op.GS

        # What the last step needs, kept in step with the product by `step`.
        along = Along(m, self._cuts, held=Mux(is_mul, 0, Mux(is_gs, (a + b)[:32], a)), is_gs=is_gs)

        def step(name: str, *values: Value) -> list[Signal]:
            along.keep_up(name)
            cut = name in self._cuts
            words = (value[:32].as_signed() for value in values)
            return [registered_if(cut, m, f"{name}{n}", word) for n, word in enumerate(words)]

        x, y = step("operands", Mux(is_gs, a - b, b), Mux(is_mul, a, self.z))

        partials = partial_products(m, x, y, is_cut="partials" in self._cuts)
        along.keep_up("partials")
        product = sum_partial_products(m, partials)
        low, high = step("product", product[:32], product[32:])

        # t q has the product's low word, so subtracting it borrows nothing from the high word.
        t, high = step("quotient", low_word_of_multiple(low, pow(self.q, -1, RADIX)), high)
        (reduced,) = step("reduced", high - high_word_of_multiple(t, self.q))

        a_out = Mux(along["is_gs"], along["held"], along["held"] + reduced)[:32]
        b_out = Mux(along["is_gs"], reduced, along["held"] - reduced)[:32]
        for extra in range(self.latency - 1 - len(self._cuts)):
            a_out = registered(m, f"a_delayed{extra}", a_out)
            b_out = registered(m, f"b_delayed{extra}", b_out)
        m.d.comb += [self.a_out.eq(a_out), self.b_out.eq(b_out)]
        return m
