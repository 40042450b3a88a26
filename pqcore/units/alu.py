"""The integer ALU: add, compare, logic and shifts, in one cycle."""

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.vendor import LatticeICE40Platform

from pqcore.isa.rv32i import AluOperation
from pqcore.units.logic import named, one_hot_mux
from pqcore.units.mapper import barrier, slow

# With no `gives_` bit and no `logic`, the result is `other`.
ALU_CONTROL = data.StructLayout(
    {
        "gives_sum": 1,
        "gives_less": 1,
        "gives_left_shift": 1,
        "gives_right_shift": 1,
        "logic": 2,
        "subtract": 1,
        "signed": 1,
    }
)

_NOTHING = {
    "gives_sum": 0,
    "gives_less": 0,
    "gives_left_shift": 0,
    "gives_right_shift": 0,
    "logic": 0,
}
# The control bits of each operation. One that is not listed does not matter to it.
CONTROLS: dict[AluOperation, dict[str, int]] = {
    AluOperation.PASS: _NOTHING,
    AluOperation.ADD: _NOTHING | {"gives_sum": 1, "subtract": 0},
    AluOperation.SUB: _NOTHING | {"gives_sum": 1, "subtract": 1},
    AluOperation.SLT: _NOTHING | {"gives_less": 1, "subtract": 1, "signed": 1},
    AluOperation.SLTU: _NOTHING | {"gives_less": 1, "subtract": 1, "signed": 0},
    AluOperation.SLL: _NOTHING | {"gives_left_shift": 1},
    AluOperation.SRL: _NOTHING | {"gives_right_shift": 1, "signed": 0},
    AluOperation.SRA: _NOTHING | {"gives_right_shift": 1, "signed": 1},
    AluOperation.XOR: _NOTHING | {"logic": 0b01},
    AluOperation.OR: _NOTHING | {"logic": 0b10},
    AluOperation.AND: _NOTHING | {"logic": 0b11},
}


class Alu(wiring.Component):
    control: data.View
    a: Signal
    b: Signal
    other: Signal  # a result from elsewhere, which joins before the late sum does
    result: Signal

    def __init__(self) -> None:
        super().__init__(
            {
                "control": In(ALU_CONTROL),
                "a": In(32),
                "b": In(32),
                "other": In(32),
                "result": Out(32),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        a, b, control = self.a, self.b, self.control

        # One bit wider than a word, so that the top bit of a difference is its sign.
        wide_a = Cat(a, control.signed & a[-1])
        wide_b = Cat(b, control.signed & b[-1]) ^ control.subtract.replicate(33)
        total = named(m, "total", (Cat(1, wide_a) + Cat(control.subtract, wide_b))[1:34])

        logic = Mux(
            control.logic[1],
            Mux(control.logic[0], a & b, a | b),
            Mux(control.logic[0], a ^ b, 0),
        )

        # Both shifts rotate right, then mask the bits that wrapped around.
        amount, minus = self._amounts(m, platform)
        rotation = named(m, "rotation", Mux(control.gives_left_shift, minus, amount)[:5])
        rotated = a
        for bit in range(5):
            moved = Mux(rotation[bit], rotated.rotate_right(1 << bit), rotated)
            rotated = named(m, f"rotated{bit}", moved)
        left_mask = named(m, "left_mask", (0xFFFF_FFFF << amount)[:32])
        right_mask = named(m, "right_mask", 0xFFFF_FFFF >> amount)
        keep = one_hot_mux(
            [(control.gives_left_shift, left_mask), (control.gives_right_shift, right_mask)]
        )
        fill = Mux(control.gives_right_shift & wide_a[-1], ~right_mask, 0)

        arithmetic = one_hot_mux([(control.gives_sum, total[:32]), (control.gives_less, total[32])])
        shifted, rest = barrier(m, rotated & keep), barrier(m, logic | fill | self.other)
        m.d.comb += self.result.eq(arithmetic | shifted | rest)
        return m

    def _amounts(self, m: Module, platform: object) -> tuple[Value, Value]:
        """A shift's amount, and its negative.

        The shifter is the longest path on an ECP5. There the amount crosses the core, and entering
        and leaving a carry chain takes longer than three LUTs.
        """
        amount = self.b[:5]
        if isinstance(platform, LatticeICE40Platform):
            return amount, -amount
        amount = slow(m, amount, nanoseconds=2)
        return amount, Cat(bit ^ amount[:n].any() for n, bit in enumerate(amount))
