"""The stack guard, beside the ALU in execute. `pqcore.isa.stack_guard` states its rule."""

from amaranth.hdl import Cat, Module, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.isa.fields import REGISTER_FIELDS
from pqcore.isa.instruction import Instruction
from pqcore.isa.rv32i import RV32I
from pqcore.isa.stack_guard import STACK_POINTER, STEPS
from pqcore.pipeline.patterns import field_value, is_one_of
from pqcore.units.logic import named

STACK_LIMIT = data.StructLayout({"address": 32, "on": 1})


class StackGuard(wiring.Component):
    limit: data.View
    word: Signal  # the instruction in execute
    a: Signal  # its ALU operands
    b: Signal
    subtract: Signal
    leaving: Signal  # it moves on to commit
    other_leaving: Signal  # an instruction of another pipe does
    trapping: Signal  # commit takes a trap
    overflow: Signal  # it must trap

    def __init__(self) -> None:
        super().__init__(
            {
                "limit": In(STACK_LIMIT),
                **dict.fromkeys(("word", "a", "b"), In(32)),
                **dict.fromkeys(("subtract", "leaving", "other_leaving", "trapping"), In(1)),
                "overflow": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        reads_sp = field_value(self.word, REGISTER_FIELDS["rs1"]) == STACK_POINTER
        writes_sp = field_value(self.word, REGISTER_FIELDS["rd"]) == STACK_POINTER
        is_step = named(m, "is_step", self._is(*STEPS) & reads_sp & self.limit.on)
        is_move = named(m, "is_move", self._is(RV32I["addi"]) & ~reads_sp & writes_sp)

        # The ALU's sum comes too late to be compared, so the step is added to the room instead.
        room = named(m, "room", self.a - self.limit.address)
        step = (self.b ^ self.subtract.replicate(32)).as_signed()
        room_after = Cat(1, room[:32]) + Cat(self.subtract, step).as_signed()
        is_below = room[-1]
        overflows = named(m, "overflows", is_step & ~is_below & room_after[-1])

        half_address, overflowed = Signal(), Signal()
        with m.If(self.other_leaving):
            m.d.sync += half_address.eq(0)
        with m.If(self.leaving):
            m.d.sync += [
                half_address.eq(self._is(RV32I["lui"], RV32I["auipc"]) & writes_sp),
                overflowed.eq(
                    overflows & ~writes_sp | overflowed & ~self._is(RV32I["jal"], RV32I["jalr"])
                ),
            ]
        with m.If(self.trapping):
            m.d.sync += [half_address.eq(0), overflowed.eq(0)]

        m.d.comb += self.overflow.eq(
            overflows & writes_sp & ~half_address | is_move & is_below & overflowed
        )
        return m

    def _is(self, *records: Instruction) -> Value:
        return is_one_of(self.word, records)
