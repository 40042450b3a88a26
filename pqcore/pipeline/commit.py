"""Commit: the one point where an instruction either takes effect or traps.

Memory's answer arrives here, and CSRs are read and written here. Whatever has to fetch again
(a trap, `jalr`, `mret`, `fence.i` or a CSR write) redirects fetch from here.
"""

from amaranth.hdl import Assert, Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.config import Config
from pqcore.isa.privileged import Cause
from pqcore.pipeline.bus import JUMP
from pqcore.pipeline.csr import INTERRUPT_LINES, TRAP_CAUSE, CsrFile
from pqcore.pipeline.load_store import loaded_value
from pqcore.pipeline.stack_guard import STACK_LIMIT
from pqcore.pipeline.stages import EXECUTED, EXECUTED_CONTROL
from pqcore.units.logic import named, one_hot_mux

# The traps that put an address in mtval.
_ADDRESS_CAUSES = (
    Cause.MISALIGNED_FETCH,
    Cause.MISALIGNED_LOAD,
    Cause.LOAD_FAULT,
    Cause.MISALIGNED_STORE,
    Cause.STORE_FAULT,
)


class Commit(wiring.Component):
    executed: data.View  # the next instruction
    advance: Signal
    interrupt_lines: data.View

    # About the instruction that is here.
    csr_operand: Signal
    bus_done: Signal
    bus_error: Signal
    bus_data: Signal
    partner_retires: Signal  # an instruction that issued beside it

    instruction: data.View
    trapping: Signal
    trap_value: Signal
    redirect: data.View
    invalidate: Signal
    loaded: Signal  # the result of a load
    csr_value: Signal  # and of a CSR instruction

    stack_limit: data.View
    interrupt_pending: Signal
    interrupt: data.View  # to be taken in place of the next instruction that leaves decode

    def __init__(self, config: Config) -> None:
        self._config = config
        super().__init__(
            {
                "executed": In(EXECUTED),
                "advance": In(1),
                "interrupt_lines": In(INTERRUPT_LINES),
                "csr_operand": In(32),
                "bus_done": In(1),
                "bus_error": In(1),
                "bus_data": In(32),
                "partner_retires": In(1),
                "instruction": Out(EXECUTED),
                "trapping": Out(1),
                "trap_value": Out(32),
                "redirect": Out(JUMP),
                "invalidate": Out(1),
                "loaded": Out(32),
                "csr_value": Out(32),
                "stack_limit": Out(STACK_LIMIT),
                "interrupt_pending": Out(1),
                "interrupt": Out(TRAP_CAUSE),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.csr = csr = CsrFile(self._config)

        # The registers between execute and commit. Only the control bits need a reset.
        control = Signal(EXECUTED_CONTROL.size)
        payload = Signal(EXECUTED.size - EXECUTED_CONTROL.size, reset_less=True)
        with m.If(self.advance):
            m.d.sync += Cat(control, payload).eq(self.executed)
        here = data.View(EXECUTED, Cat(control, payload))

        bus_refuses = here.awaits_bus & self.bus_done & self.bus_error
        retires = named(m, "retires", here.valid & self.advance & ~self.trapping)
        # A load or store redirects only to trap, so the target need not wait for the bus.
        to_vector = here.traps | here.awaits_bus
        target = Mux(to_vector, csr.vector, Mux(here.is_mret, csr.return_address, here.address))
        m.d.comb += [
            self.instruction.eq(here),
            self.trapping.eq(here.traps | bus_refuses),
            self.redirect.taken.eq(self.trapping | here.redirects),
            self.redirect.target.eq(target),
            self.invalidate.eq(here.redirects & here.is_fence_i),
            self.loaded.eq(loaded_value(here.funct3, here.address, self.bus_data)),
        ]

        is_exception, code = ~here.cause.interrupt, here.cause.code
        trap_values = [
            (is_exception & code.matches(*_ADDRESS_CAUSES), here.address),
            (is_exception & (code == Cause.FETCH_FAULT), here.pc),
        ]
        m.d.comb += [
            self.trap_value.eq(one_hot_mux(trap_values)),
            csr.lines.eq(self.interrupt_lines),
            csr.access.eq(here.csr),
            csr.writing.eq(here.valid & ~here.traps & here.is_csr & here.csr.writes),
            csr.update.eq(here.funct3[:2]),
            csr.operand.eq(self.csr_operand),
            csr.retiring.eq(retires + self.partner_retires),
            csr.returning.eq(here.valid & here.is_mret),
            csr.trapping.eq(self.trapping),
            csr.trap_cause.eq(here.cause),
            csr.trap_pc.eq(here.pc),
            csr.trap_value.eq(self.trap_value),
            self.csr_value.eq(csr.value),
            self.stack_limit.eq(csr.stack_limit),
            self.interrupt_pending.eq(csr.pending),
            self.interrupt.eq(csr.interrupt),
        ]

        awaits = here.awaits_bus | here.awaits_unit
        m.d.sync += Assert(~(here.traps & awaits), "an instruction that traps has started work")
        return m
