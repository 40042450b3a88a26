"""Two butterflies mod 3329 side by side, one for each half of a word."""

from amaranth.hdl import Module, Mux

from pqcore import Butterfly, PureUnit
from pqcore.primitives.mlkem.parameters import Q

from .lanes import packed, signed_lanes


class PackedArithmetic(PureUnit):
    """`cross2` and `fold2` are the sum of a Cooley-Tukey butterfly, with some halves exchanged."""

    def elaborate(self, platform: object) -> Module:
        m = Module()
        (a0, a1), (b0, b1), (z0, z1) = map(signed_lanes, self.sources)
        folds, crosses = self.runs("lattice.fold2"), self.runs("lattice.cross2")
        operands = {
            "low": (a0, Mux(folds, a1, b0), Mux(crosses, z1, z0)),
            "high": (Mux(folds, b0, a1), b1, Mux(crosses, z0, z1)),
        }
        units = []
        for name, (a, b, z) in operands.items():
            m.submodules[name] = unit = Butterfly(moduli=[Q], latency=self.extension.latency)
            m.d.comb += [unit.a.eq(a), unit.b.eq(b), unit.z.eq(z), unit.op.eq(Butterfly.Op.CT)]
            with m.If(self.runs("lattice.mul2")):
                m.d.comb += unit.op.eq(Butterfly.Op.MUL)
            with m.If(self.runs("lattice.gs2")):
                m.d.comb += unit.op.eq(Butterfly.Op.GS)
            units.append(unit)

        low, high = units
        m.d.comb += [
            self.results[0].eq(packed(low.a_out, high.a_out)),
            self.results[1].eq(packed(low.b_out, high.b_out)),
        ]
        return m
