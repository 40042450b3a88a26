"""Lab 1: arithmetic mod q, as combinational circuits. Each must work for any odd q."""

from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out


class ModAdd(wiring.Component):
    """out = (a + b) mod q, for a and b in [0, q)."""

    def __init__(self, q: int) -> None:
        self.q, width = q, q.bit_length()
        super().__init__({"a": In(width), "b": In(width), "out": Out(width)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.d.comb += self.out.eq(self.a + self.b)  # step 2: this is wrong once the sum reaches q
        return m


class ModSub(wiring.Component):
    """out = (a - b) mod q, for a and b in [0, q)."""

    def __init__(self, q: int) -> None:
        self.q, width = q, q.bit_length()
        super().__init__({"a": In(width), "b": In(width), "out": Out(width)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.d.comb += self.out.eq(self.a - self.b)  # step 3
        return m


class Barrett(wiring.Component):
    """out = x mod q, for x in [0, q * q)."""

    def __init__(self, q: int) -> None:
        self.q, width = q, q.bit_length()
        super().__init__({"x": In(2 * width), "out": Out(width)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.d.comb += self.out.eq(self.x)  # step 4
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
        m.d.comb += [add.a.eq(self.a), add.b.eq(self.b), self.a_out.eq(add.out)]  # step 5
        return m


class GentlemanSande(Butterfly):
    """a_out = a + b, and b_out = (a - b) z."""

    def elaborate(self, platform: object) -> Module:
        return Module()  # step 6
