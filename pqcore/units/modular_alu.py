"""Modular add, sub and mul without the butterflies, in fewer cells than `Butterfly` takes.

A sum or a difference goes through the multiplier, times 1, so nothing waits beside the product.
"""

from collections.abc import Sequence

from amaranth.hdl import Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pqcore.units.butterfly import Butterfly
from pqcore.units.logic import named, registered
from pqcore.units.modular_steps import ModularSteps, width_of


class ModularAlu(wiring.Component):
    """Its ports are those of `Butterfly` that ADD, SUB and MUL use, and its results the same."""

    op: Signal
    modulus: Signal
    a: Signal
    b: Signal
    a_out: Signal

    def __init__(self, *, moduli: Sequence[int], latency: int) -> None:
        self.moduli, self.latency, width = tuple(moduli), latency, width_of(moduli)
        super().__init__(
            {
                "op": In(Butterfly.Op),
                "modulus": In(range(len(moduli))),
                "a": In(signed(width + 1)),
                "b": In(signed(width + 1)),
                "a_out": Out(width),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        steps = ModularSteps(m, self.moduli, self.modulus, self.latency)
        is_product, subtracts = self.op == Butterfly.Op.MUL, self.op == Butterfly.Op.SUB
        steps.along["is_product"] = is_product

        a, b = steps.operand(self.a), steps.operand(self.b)
        total = Mux(is_product, 0, a) + Mux(subtracts, ~b, b) + subtracts
        wide = named(m, "wide", total[: len(a) + 1].as_signed())
        # Not a Mux, from which Yosys would make a reset that a DSP block's register lacks.
        narrow = steps.positive(self.a) & is_product.replicate(len(self.a_out)) | ~is_product
        product = steps.multiply(*steps.step("operands", steps.below_2q(wide), narrow))

        # A sum gets only the last correction, as in `Butterfly`. That shows if it is out of range.
        quotients = [Mux(steps.along["is_product"], each, 0) for each in steps.quotients(product)]
        result = steps.reduce(product, quotients) & steps.mask()
        for extra in range(steps.spare_cycles):
            result = registered(m, f"delayed{extra}", result)
        m.d.comb += self.a_out.eq(result)
        return m
