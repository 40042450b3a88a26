"""ML-KEM's Compress. Every width rounds the same 12-bit fraction of q.

make it positive -> times 2^12 / q, by shifts and additions -> round
"""

from amaranth.hdl import Cat, Const, Module

from pqcore import PureUnit
from pqcore.primitives.mlkem.parameters import COEFFICIENT_BITS as BITS
from pqcore.primitives.mlkem.parameters import Q
from pqcore.units.logic import named, one_hot_mux, registered
from pqcore.units.modular import times_constant

WIDTHS = (4, 5, 10, 11)
INPUT_BITS = BITS + 1

# x * RECIPROCAL >> SHIFT is floor(2^12 x / q): for a 14-bit x, it errs upwards by less than 1 / q.
SHIFT = 2 * BITS + 2
RECIPROCAL = -(-(1 << BITS + SHIFT) // Q)


class Compression(PureUnit):
    LATENCY = 3

    def elaborate(self, platform: object) -> Module:
        m = Module()
        raised = (self.sources[0][:INPUT_BITS].as_signed() + 2 * Q)[: INPUT_BITS + 1]
        product = times_constant(registered(m, "x", raised), RECIPROCAL)
        fraction = registered(m, "fraction", product[SHIFT:][:BITS])

        chosen = Cat(self.runs(f"compress{n + 1}") for n in range(len(WIDTHS)))
        for cycle in (1, 2):
            chosen = registered(m, f"chosen_{cycle}", chosen)
        half = one_hot_mux((chosen[n], Const(1 << BITS - 1 - d)) for n, d in enumerate(WIDTHS))
        rounded = named(m, "rounded", (fraction + half)[:BITS])
        fields = ((chosen[n], rounded[-d:]) for n, d in enumerate(WIDTHS))
        m.d.comb += self.results[0].eq(one_hot_mux(fields))
        return m
