"""The M extension's multiplier: operand registers, partial products, sum."""

from amaranth.hdl import Module, Mux

from pqcore.units.interface import PureUnit
from pqcore.units.logic import named
from pqcore.units.product import partial_products, sum_partial_products

# The DSP blocks get a stage to themselves, because nextpnr cannot time a path through an iCE40's.
LATENCY = 3


class Multiplier(PureUnit):
    def elaborate(self, platform: object) -> Module:
        m = Module()
        a, b = self.sources

        x = named(m, "x", a, registered=True)
        y = named(m, "y", b, registered=True)
        x_negative = named(m, "x_negative", self.runs("mulh", "mulhsu") & a[-1], registered=True)
        y_negative = named(m, "y_negative", self.runs("mulh") & b[-1], registered=True)
        wants_low = named(m, "wants_low", self.runs("mul"), registered=True)

        # A negative factor read as unsigned is 2^32 too large, which adds the other factor to
        # the high word.
        partials = partial_products(m, x, y, registered=True)
        excess = (Mux(x_negative, y, 0) + Mux(y_negative, x, 0))[:32]
        excess_inverted = named(m, "excess_inverted", ~excess, registered=True)
        gives_low = named(m, "gives_low", wants_low, registered=True)

        product = named(m, "product", sum_partial_products(m, partials)[:64])
        high = product[32:] + excess_inverted + 1
        m.d.comb += self.results[0].eq(Mux(gives_low, product[:32], high))
        return m
