"""The M extension's multiplier: operand registers, partial products, sum."""

from amaranth.hdl import Module, Mux

from pqcore.units.interface import PureUnit
from pqcore.units.logic import named, registered
from pqcore.units.product import partial_products, sum_partial_products

# The DSP blocks get a stage to themselves, because nextpnr cannot time a path through an iCE40's.
LATENCY = 3


class Multiplier(PureUnit):
    def elaborate(self, platform: object) -> Module:
        m = Module()
        a, b = self.sources

        x = registered(m, "x", a)
        y = registered(m, "y", b)
        wants_low = registered(m, "wants_low", self.runs("mul"))
        # A negative factor read as unsigned is 2^32 too large, which adds the other factor to
        # the high word. These are those two excesses, inverted.
        a_negative, b_negative = self.runs("mulh", "mulhsu") & a[-1], self.runs("mulh") & b[-1]
        from_a = registered(m, "from_a", ~Mux(a_negative, b, 0))
        from_b = registered(m, "from_b", ~Mux(b_negative, a, 0))

        partials = partial_products(m, x, y, is_cut=True)
        correction = registered(m, "correction", (from_a + from_b + 1)[:32])
        gives_low = registered(m, "gives_low", wants_low)

        *lower, high = partials
        high = named(m, "high", (high + correction + 1)[:32])
        product = named(m, "product", sum_partial_products(m, [*lower, high])[:64])
        m.d.comb += self.results[0].eq(Mux(gives_low, product[:32], product[32:]))
        return m
