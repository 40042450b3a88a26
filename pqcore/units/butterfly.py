"""The unified modular unit: add, sub, mul and both butterflies, for all moduli, on one multiplier.

    operands -> multiply -> Barrett quotient -> remainder -> correct -> add and subtract

Gentleman-Sande subtracts before the multiplier and Cooley-Tukey after it. Beside the product
travels `held`, the value that it will be added to. The steps up to the last are in modular_steps.
"""

from collections.abc import Sequence

from amaranth.hdl import Cat, Module, Mux, Signal, signed
from amaranth.lib import enum, wiring
from amaranth.lib.wiring import In, Out

from pqcore.errors import PqcoreError
from pqcore.isa.extension import MAX_PIPELINED_LATENCY
from pqcore.isa.recipe import Option
from pqcore.reference import MLDSA, MLKEM
from pqcore.units.logic import named, one_hot_mux, registered
from pqcore.units.modular import add_if_negative, modular_subtract, subtract_if_above
from pqcore.units.modular_steps import ModularSteps, width_of

DEFAULT_LATENCY = 5
# A recipe's options, if it has butterflies. The config key of the same name sets them all.
LATENCY_OPTIONS = {
    "butterfly_latency": Option(DEFAULT_LATENCY, range(1, MAX_PIPELINED_LATENCY + 1))
}


class Butterfly(wiring.Component):
    """Takes new inputs every cycle; their outputs show `latency` - 1 clock edges later.

    | op  | a_out | b_out       |
    |-----|-------|-------------|
    | ADD | a + b |             |
    | SUB | a - b |             |
    | MUL | a b   |             |
    | CT  | a + b z | a - b z   |
    | GS  | a + b | (a - b) z   |

    All are modulo `moduli[modulus]`, and in [0, q) for inputs in (-q, q).
    """

    class Op(enum.Enum, shape=3):
        ADD = 0
        SUB = 1
        MUL = 2
        CT = 3
        GS = 4

    op: Signal
    modulus: Signal
    a: Signal
    b: Signal
    z: Signal
    a_out: Signal
    b_out: Signal

    def __init__(
        self, *, moduli: Sequence[int] = (MLDSA.q, MLKEM.q), latency: int = DEFAULT_LATENCY
    ) -> None:
        if latency not in range(1, MAX_PIPELINED_LATENCY + 1):
            raise PqcoreError(f"latency must be 1 to {MAX_PIPELINED_LATENCY}, not {latency!r}.")
        if not moduli:
            raise PqcoreError("give at least one modulus.")
        self.moduli = tuple(moduli)
        self.latency = latency
        self._width = width_of(moduli)
        super().__init__(
            {
                "op": In(Butterfly.Op),
                "modulus": In(range(len(moduli))),
                "a": In(signed(self._width + 1)),
                "b": In(signed(self._width + 1)),
                "z": In(signed(self._width + 1)),
                "a_out": Out(self._width),
                "b_out": Out(self._width),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        width, op, Op = self._width, self.op, Butterfly.Op
        steps = ModularSteps(m, self.moduli, self.modulus, self.latency)
        along, q, mask = steps.along, steps.q, steps.mask

        a, b, z = map(steps.operand, (self.a, self.b, self.z))
        difference = named(m, "difference", a - b)
        along |= {
            "held": one_hot_mux(
                [
                    (op == Op.CT, a),
                    (op == Op.SUB, difference),
                    ((op == Op.ADD) | (op == Op.GS), a + b),
                ]
            ),
            "adds_product": (op == Op.CT) | (op == Op.MUL),
            "is_gs": op == Op.GS,
        }
        wide = named(m, "wide", Mux(op == Op.GS, difference, b))
        narrow = named(m, "narrow", Mux(op == Op.MUL, a, z))
        x, y = steps.step("operands", steps.below_2q(wide), steps.positive(narrow))

        # With a product still to add, `held` must be below q. Otherwise, below 2q is enough.
        lift = Mux(along["adds_product"], q(), q().shift_left(1))
        bits = Mux(along["adds_product"], mask(), Cat(1, mask()))
        along["held"] = named(m, "held", add_if_negative(along["held"], lift) & bits)

        product = steps.multiply(x, y)
        reduced = steps.reduce(product, steps.quotients(product))

        total = along["held"] + Mux(along["adds_product"], reduced, 0)
        total = named(m, "total", total[: width + 1])
        a_out = subtract_if_above(total, q()) & mask()
        b_out = Mux(along["is_gs"], reduced, modular_subtract(along["held"][:width], reduced, q()))

        for extra in range(steps.spare_cycles):
            a_out = registered(m, f"a_delayed{extra}", a_out)
            b_out = registered(m, f"b_delayed{extra}", b_out)
        m.d.comb += [self.a_out.eq(a_out), self.b_out.eq(b_out)]
        return m
