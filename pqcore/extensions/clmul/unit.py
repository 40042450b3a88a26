"""The carry-less multiplier: operand registers, then the whole product. Latency 2."""

from amaranth.hdl import Module, Mux

from pqcore import Extension, Instruction, PureUnit
from pqcore.units.carryless import carryless_product
from pqcore.units.logic import named, registered

from .kernels import PROVIDERS


class CarrylessMultiplier(PureUnit):
    def elaborate(self, platform: object) -> Module:
        m = Module()
        a, b = (registered(m, n, x) for n, x in zip("ab", self.sources, strict=True))
        gives_high = registered(m, "gives_high", self.runs("clmulh"))
        product = named(m, "product", carryless_product(a, b))
        words = Mux(gives_high, product[32:], product[:32]), product[32:]
        m.d.comb += [port.eq(word) for port, word in zip(self.results, words, strict=False)]
        return m


def with_unit(name: str, records: list[Instruction]) -> Extension:
    return Extension(name, records, unit=CarrylessMultiplier, latency=2, provides=PROVIDERS)
