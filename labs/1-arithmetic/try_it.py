"""Simulates one circuit on a few inputs, and writes waveforms. Change it as you like."""

from typing import Any

from amaranth.sim import Simulator
from arithmetic import ModAdd

Q = 3329
circuit = ModAdd(Q)


async def testbench(ctx: Any) -> None:
    for a, b in [(1, 2), (3000, 328), (3000, 329), (3328, 3328)]:
        ctx.set(circuit.a, a)
        ctx.set(circuit.b, b)
        await ctx.delay(1e-6)
        print(f"{a} + {b} gives {ctx.get(circuit.out)}, and should give {(a + b) % Q}")


simulator = Simulator(circuit)
simulator.add_testbench(testbench)
with simulator.write_vcd("waves.vcd"):
    simulator.run()
