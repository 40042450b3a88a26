"""The handout's worked example: two whole circuits, and a simulation of the second."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator


class ModHalve(wiring.Component):
    """out = x / 2 mod q, for x in [0, q)."""

    def __init__(self, q: int) -> None:
        self.q, width = q, q.bit_length()
        super().__init__({"x": In(width), "out": Out(width)})  # makes self.x and self.out

    def elaborate(self, platform: object) -> Module:
        m = Module()  # an empty circuit
        is_odd = self.x[0]  # the lowest bit
        even = Signal(range(2 * self.q))  # new wires, enough for x + q
        m.d.comb += even.eq(Mux(is_odd, self.x + self.q, self.x))
        m.d.comb += self.out.eq(even >> 1)
        return m


class ModQuarter(wiring.Component):
    """out = x / 4 mod q, for x in [0, q)."""

    def __init__(self, q: int) -> None:
        self.q, width = q, q.bit_length()
        super().__init__({"x": In(width), "out": Out(width)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.first = first = ModHalve(self.q)
        m.submodules.second = second = ModHalve(self.q)
        m.d.comb += first.x.eq(self.x)
        m.d.comb += second.x.eq(first.out)
        m.d.comb += self.out.eq(second.out)
        return m


circuit = ModQuarter(17)


async def testbench(ctx: Any) -> None:
    for x in (12, 6, 5):
        ctx.set(circuit.x, x)
        print(f"{x} / 4 = {ctx.get(circuit.out)} mod 17")


simulator = Simulator(circuit)
simulator.add_testbench(testbench)
simulator.run()
