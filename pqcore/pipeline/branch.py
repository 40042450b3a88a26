"""Branches and `jal`. Execute decides them in time to steer the same cycle's fetch."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.isa.fields import SELECTORS
from pqcore.pipeline.bus import JUMP
from pqcore.pipeline.patterns import field_value
from pqcore.units.comparator import comparison


class Branch(wiring.Component):
    """`jump` corrects fetch, if that has not gone the way that the instruction goes."""

    instruction: data.View
    starting: Signal  # it has its operands, and nothing older can cancel it any more
    a: Signal
    b: Signal
    following_pc: Signal

    target: Signal  # pc + the immediate
    jump: data.View
    misaligned: Signal  # it is taken, and the target is not a whole word

    def __init__(self, decoded: data.StructLayout) -> None:
        super().__init__(
            {
                "instruction": In(decoded),
                "starting": In(1),
                "a": In(32),
                "b": In(32),
                "following_pc": In(32),
                "target": Out(32),
                "jump": Out(JUMP),
                "misaligned": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        instruction, kind = self.instruction, self.instruction.kind
        negated, is_unsigned, on_order = field_value(instruction.word, SELECTORS["funct3"])
        is_branch, is_jal = self.starting & kind.branch, self.starting & kind.jal
        predicted = self.starting & instruction.predicted

        # beq and bge are taken if their comparison holds, and bne and blt if it does not.
        flipped = is_branch & (negated ^ on_order) | is_jal
        fetch_was_wrong = comparison(
            m,
            self.a,
            self.b,
            on_order=on_order,
            signed=~is_unsigned,
            enabled=is_branch,
            flipped=flipped ^ predicted,
        )
        m.d.comb += [
            self.target.eq(instruction.pc + instruction.immediate),
            self.jump.taken.eq(fetch_was_wrong),
            self.jump.target.eq(Mux(instruction.predicted, self.following_pc, self.target)),
            self.misaligned.eq((fetch_was_wrong ^ predicted) & instruction.immediate[1]),
        ]
        return m
