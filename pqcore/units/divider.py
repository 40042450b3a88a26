"""A restoring divider: one quotient bit a cycle, and the same time for all operands."""

from amaranth.hdl import Cat, Module, Mux, Signal, Value

from pqcore.isa.extension import HANDSHAKE_LATENCY
from pqcore.units.interface import StatefulUnit
from pqcore.units.logic import named, registered

_STEPS = 32
LATENCY = _STEPS + 1 + HANDSHAKE_LATENCY  # one more cycle picks the result


def _negate_if(condition: Value, value: Value) -> Value:
    return (value ^ condition.replicate(len(value))) + condition


class Divider(StatefulUnit):
    def elaborate(self, platform: object) -> Module:
        m = Module()
        a, b = self.sources
        is_signed = self.runs("div", "rem")
        a_negative, b_negative = is_signed & a[-1], is_signed & b[-1]

        # The dividend shifts out of `quotient` as the quotient shifts in.
        quotient = Signal(32, reset_less=True)
        remainder = Signal(32, reset_less=True)
        minus_divisor = Signal(32, reset_less=True)  # -|b|, less the carry below
        carry = Signal(reset_less=True)
        wants_remainder = Signal(reset_less=True)
        negate = Signal(reset_less=True)
        step = Signal(range(_STEPS + 1), reset_less=True)
        running = Signal()
        finishing = running & (step == _STEPS)

        shifted = Cat(quotient[-1], remainder[:-1])
        trial = named(m, "trial", (shifted + minus_divisor + carry)[:33])
        fits = trial[32]

        m.d.sync += self.done.eq(finishing)
        with m.If(~running):
            # Loading in every idle cycle keeps the late `valid` away from the wide registers.
            m.d.sync += [
                running.eq(self.valid),
                step.eq(0),
                quotient.eq(_negate_if(a_negative, a)),
                remainder.eq(0),
                minus_divisor.eq(Mux(b_negative, b, ~b)),
                carry.eq(~b_negative),
                wants_remainder.eq(self.runs("rem", "remu")),
                negate.eq(
                    Mux(self.runs("rem", "remu"), a_negative, (a_negative ^ b_negative) & b.any())
                ),
            ]
        with m.Elif(finishing):
            m.d.sync += running.eq(0)
        with m.Else():
            m.d.sync += [
                step.eq(step + 1),
                quotient.eq(Cat(fits, quotient[:-1])),
                remainder.eq(Mux(fits, trial[:32], shifted)),
            ]

        magnitude = Mux(wants_remainder, remainder, quotient)
        m.d.comb += self.results[0].eq(registered(m, "result", _negate_if(negate, magnitude)[:32]))
        return m
