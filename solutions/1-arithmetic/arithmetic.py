"""Lab 1: arithmetic mod q, as combinational circuits. Each must work for any odd q."""

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out


class ModAdd(wiring.Component):
    """out = (a + b) mod q, for a and b in [0, q)."""

    def __init__(self, q: int) -> None:
        self.q, width = q, q.bit_length()
        super().__init__({"a": In(width), "b": In(width), "out": Out(width)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        total = self.a + self.b
        m.d.comb += self.out.eq(Mux(total >= self.q, total - self.q, total))
        return m


class ModSub(wiring.Component):
    """out = (a - b) mod q, for a and b in [0, q)."""

    def __init__(self, q: int) -> None:
        self.q, width = q, q.bit_length()
        super().__init__({"a": In(width), "b": In(width), "out": Out(width)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        difference = self.a - self.b
        m.d.comb += self.out.eq(Mux(difference < 0, difference + self.q, difference))
        return m


class Barrett(wiring.Component):
    """out = x mod q, for x in [0, q * q)."""

    def __init__(self, q: int) -> None:
        self.q, width = q, q.bit_length()
        super().__init__({"x": In(2 * width), "out": Out(width)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        shift = len(self.x)
        quotient = self.x * (2**shift // self.q) >> shift  # right, or too small by one
        rest = Signal(range(2 * self.q))
        m.d.comb += rest.eq(self.x - quotient * self.q)
        m.d.comb += self.out.eq(Mux(rest >= self.q, rest - self.q, rest))
        return m


class Butterfly(wiring.Component):
    """The ports of both butterflies. All values are in [0, q)."""

    def __init__(self, q: int) -> None:
        self.q, width = q, q.bit_length()
        inputs = {"a": In(width), "b": In(width), "z": In(width)}
        super().__init__(inputs | {"a_out": Out(width), "b_out": Out(width)})


class CooleyTukey(Butterfly):
    """a_out = a + b z, and b_out = a - b z."""

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.add = add = ModAdd(self.q)
        m.submodules.sub = sub = ModSub(self.q)
        m.submodules.product = product = Barrett(self.q)
        m.d.comb += product.x.eq(self.b * self.z)
        m.d.comb += [add.a.eq(self.a), add.b.eq(product.out), self.a_out.eq(add.out)]
        m.d.comb += [sub.a.eq(self.a), sub.b.eq(product.out), self.b_out.eq(sub.out)]
        return m


class GentlemanSande(Butterfly):
    """a_out = a + b, and b_out = (a - b) z."""

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.add = add = ModAdd(self.q)
        m.submodules.sub = sub = ModSub(self.q)
        m.submodules.product = product = Barrett(self.q)
        m.d.comb += [add.a.eq(self.a), add.b.eq(self.b), self.a_out.eq(add.out)]
        m.d.comb += [sub.a.eq(self.a), sub.b.eq(self.b)]
        m.d.comb += [product.x.eq(sub.out * self.z), self.b_out.eq(product.out)]
        return m
