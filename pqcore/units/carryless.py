"""The carry-less multiplier: operand registers, then the whole product. Latency 2."""

from collections.abc import Sequence

from amaranth.hdl import Module, Mux, Value

from pqcore.units.interface import PureUnit
from pqcore.units.logic import named


def carryless_product(a: Value, b: Value) -> Value:
    return _xor_tree([Mux(a[position], b, 0).shift_left(position) for position in range(len(a))])


def _xor_tree(terms: Sequence[Value]) -> Value:
    half = len(terms) // 2
    return _xor_tree(terms[:half]) ^ _xor_tree(terms[half:]) if half else terms[0]


class CarrylessMultiplier(PureUnit):
    LATENCY = 2

    def elaborate(self, platform: object) -> Module:
        m = Module()
        a, b = (named(m, n, x, registered=True) for n, x in zip("ab", self.sources, strict=True))
        gives_high = named(m, "gives_high", self.runs("clmulh"), registered=True)
        product = named(m, "product", carryless_product(a, b))
        words = Mux(gives_high, product[32:], product[:32]), product[32:]
        m.d.comb += [port.eq(word) for port, word in zip(self.results, words, strict=False)]
        return m
