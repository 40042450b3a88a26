"""Four products in GF(256), and the search for the peak of a Hadamard transform."""

from functools import reduce
from operator import xor

from amaranth.hdl import Cat, Module, Mux, Value

from pqcore import PureUnit
from pqcore.reference.carryless import AES_POLYNOMIAL
from pqcore.units.logic import named, registered


class CodesUnit(PureUnit):
    LATENCY = 2

    def elaborate(self, platform: object) -> Module:
        m = Module()
        a, b = self.sources
        is_product = self.runs("hqc.mul4")
        products = Cat(_product(m, a.word_select(n, 8), b.word_select(n, 8)) for n in range(4))
        # A product takes the place of the best rank so far, and nothing beats it.
        held = registered(m, "held", Mux(is_product, products, a))
        may_rise = registered(m, "may_rise", ~is_product)

        # A negative low half has borrowed 1 from the high half.
        f = named(m, "f", Mux(self.runs("hqc.peak_high"), b[16:] + b[15], b[:16])[:16])
        magnitude = (f ^ f[-1].replicate(16)) + f[-1]
        rank = registered(m, "rank", Cat(f[-1], ~a[:7], magnitude[:16]))

        index, best = held[:8], held[8:]
        m.d.comb += self.results[0].eq(Cat(index, Mux(may_rise & (rank > best), rank, best)))
        return m


def _product(m: Module, a: Value, b: Value) -> Value:
    terms = []
    for bit in b:
        terms.append(Mux(bit, a, 0))
        a = named(m, "doubled", Cat(0, a[:7]) ^ Mux(a[7], AES_POLYNOMIAL & 0xFF, 0))
    return reduce(xor, terms)
