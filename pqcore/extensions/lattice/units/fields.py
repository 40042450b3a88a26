"""A funnel shift, which packs and unpacks bit fields, and ML-DSA's norm check. Latency 2."""

from amaranth.hdl import Cat, Const, Module, Mux, Value

from pqcore import PureUnit
from pqcore.reference import MLDSA
from pqcore.units.logic import named, registered

BITS = MLDSA.q.bit_length()


class FieldUnit(PureUnit):
    def elaborate(self, platform: object) -> Module:
        m = Module()
        is_funnel = registered(m, "is_funnel", self.runs("lattice.funnel"))
        m.d.comb += self.results[0].eq(Mux(is_funnel, self._funnel(m), self._exceeds(m)))
        return m

    def _funnel(self, m: Module) -> Value:
        """Shifts by whole bytes in the first cycle, and by bits in the second."""
        low, high, control = self.sources
        both = Cat(low, high)
        halves = named(m, "halves", Mux(control[4], both[16:63], both[:47]))
        coarse = registered(m, "coarse", Mux(control[3], halves[8:], halves[:39]))
        bits = registered(m, "bits", control[:3])
        mask = registered(m, "mask", Const(0xFFFF_FFFF, 32) >> control[5:10])
        return (coarse >> bits)[:32] & mask

    def _exceeds(self, m: Module) -> Value:
        flag, x, bound = self.sources[0][0], self.sources[1][:BITS], self.sources[2][:BITS]
        earlier = registered(m, "earlier", flag)
        reaches = registered(m, "reaches", x >= bound)
        total = registered(m, "total", x + bound)
        return earlier | (reaches & (total <= MLDSA.q))
