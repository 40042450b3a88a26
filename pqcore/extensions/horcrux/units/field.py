"""Carry-less products: Karatsuba's three on one multiplier, and those of a 2-bit digit."""

from amaranth.hdl import Module, Mux, Signal

from pqcore import PureUnit, StatefulUnit
from pqcore.units.carryless import carryless_product
from pqcore.units.logic import named, one_hot_mux, registered

DIGITS = 4


class Karatsuba(StatefulUnit):
    """A step takes its factors in one cycle, and multiplies and answers in the next."""

    def elaborate(self, platform: object) -> Module:
        m = Module()
        step = [Signal(name=f"step{n + 1}") for n in range(4)]
        m.d.sync += [
            each.eq(self.valid & self.runs(f"karats_{n + 1}")) for n, each in enumerate(step)
        ]
        m.d.sync += self.done.eq(self.valid)

        factors = []
        for name, source in zip("ab", self.sources, strict=True):
            upper = Signal(32, name=f"{name}1")
            with m.If(self.valid & self.runs("karats_2")):
                m.d.sync += upper.eq(source)
            factor = source ^ Mux(self.runs("karats_3"), upper, 0)
            factors.append(registered(m, name, factor))
        product = named(m, "product", carryless_product(*factors))

        low, high, word2 = Signal(63), Signal(63), Signal(32)
        shared = named(m, "shared", low[32:] ^ high[:32])  # in both middle words
        with m.If(step[0]):
            m.d.sync += low.eq(product)
        with m.If(step[1]):
            m.d.sync += high.eq(product)
        with m.If(step[2]):
            m.d.sync += word2.eq(shared ^ high[32:] ^ product[32:])
        words = product[:32], product[32:], shared ^ low[:32] ^ product[:32], word2
        m.d.comb += self.results[0].eq(one_hot_mux(zip(step, words, strict=True)))
        return m


class DigitProducts(PureUnit):
    def elaborate(self, platform: object) -> Module:
        m = Module()
        a, b = self.sources
        digits = (
            (self.runs(f"gf_carryless_mul_{n + 1}"), a.word_select(n, 2)) for n in range(DIGITS)
        )
        m.d.comb += self.results[0].eq(
            carryless_product(named(m, "digit", one_hot_mux(digits)), b[:7])
        )
        return m
