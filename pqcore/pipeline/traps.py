"""Why the instruction in execute must trap. Only a bus error is found later, in commit."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.isa.privileged import Cause
from pqcore.pipeline.csr import TRAP_CAUSE
from pqcore.units.mapper import late_or

# What can go wrong with an instruction that runs.
FAULTS = data.StructLayout(
    {
        "misaligned_access": 1,
        "misaligned_branch": 1,  # or jal
        "misaligned_jalr": 1,
        "illegal_csr": 1,
        "refused_by_unit": 1,
        "coprocessor_failed": 1,
        "stack_overflow": 1,
    }
)


class Traps(wiring.Component):
    instruction: data.View
    cannot_run: Signal  # it is here only to trap: it is `preempted`, or not legal
    preempted: Signal  # by an interrupt or a fetch error
    preemption: data.View  # which of those
    issuing: Signal
    faults: data.View

    traps: Signal
    cause: data.View  # for a load or store with no fault, the cause if the bus then refuses it

    def __init__(self, decoded: data.StructLayout) -> None:
        super().__init__(
            {
                "instruction": In(decoded),
                "cannot_run": In(1),
                "preempted": In(1),
                "preemption": In(TRAP_CAUSE),
                "issuing": In(1),
                "faults": In(FAULTS),
                "traps": Out(1),
                "cause": Out(TRAP_CAUSE),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        kind, faults, code = self.instruction.kind, self.faults, self.cause.code

        known_early = (
            faults.misaligned_access
            | faults.misaligned_jalr
            | faults.illegal_csr
            | faults.refused_by_unit
            | faults.coprocessor_failed
            | kind.ecall
            | kind.ebreak
        )
        late = faults.misaligned_branch | self.issuing & faults.stack_overflow
        m.d.comb += self.traps.eq(late_or(m, late, self.cannot_run | self.issuing & known_early))

        # Most kinds of instruction can trap for only one reason, so the cause is known early.
        misaligned = faults.misaligned_access
        with m.If(self.preempted):
            m.d.comb += self.cause.eq(self.preemption)
        with m.Elif(~self.instruction.legal):
            m.d.comb += code.eq(Cause.ILLEGAL_INSTRUCTION)
        with m.Elif(kind.ecall | kind.ebreak):
            m.d.comb += code.eq(Mux(kind.ecall, Cause.ECALL, Cause.BREAKPOINT))
        with m.Elif(kind.load):
            m.d.comb += code.eq(Mux(misaligned, Cause.MISALIGNED_LOAD, Cause.LOAD_FAULT))
        with m.Elif(kind.store):
            m.d.comb += code.eq(Mux(misaligned, Cause.MISALIGNED_STORE, Cause.STORE_FAULT))
        with m.Elif(kind.branch | kind.jal | kind.jalr):
            m.d.comb += code.eq(Cause.MISALIGNED_FETCH)
        with m.Elif(kind.compute):
            m.d.comb += code.eq(Cause.STACK_OVERFLOW)
        with m.Elif(faults.coprocessor_failed):
            m.d.comb += code.eq(Cause.COPROCESSOR_FAULT)
        with m.Else():
            m.d.comb += code.eq(Cause.ILLEGAL_INSTRUCTION)
        return m
