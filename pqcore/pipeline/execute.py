"""Execute: the stage that holds one decoded instruction, and does its work.

The work is shared between the ALU, `Branch` and `LoadStore`, while `Traps` looks for a reason to
stop. Nothing with a lasting effect starts unless the older instruction in commit finishes in the
same cycle, without a trap or a redirect. That is what makes traps precise.

Four signals say how far the instruction has come:

    present    it is here, and is not a bubble
    running    and it is to be run, stalled or not, where another is here only to trap
    starting   and it has its operands, so it may jump, or give work to memory or a unit
    issuing    it leaves for commit at the end of this cycle, unless the pipeline is frozen
"""

from collections.abc import Callable

from amaranth.hdl import Assert, Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.isa.extension import Extension
from pqcore.isa.fields import CSR_IMMEDIATE, SELECTORS
from pqcore.isa.privileged import Cause
from pqcore.pipeline.branch import Branch
from pqcore.pipeline.bus import JUMP
from pqcore.pipeline.csr import TRAP_CAUSE, decode_csr
from pqcore.pipeline.load_store import REQUEST, LoadStore
from pqcore.pipeline.patterns import field_value
from pqcore.pipeline.stages import EXECUTED, FLOW, Repertoire, decoded_layout
from pqcore.pipeline.traps import Traps
from pqcore.units.alu import Alu
from pqcore.units.logic import named


class Execute(wiring.Component):
    # Inputs.
    decoded: data.View  # the instruction in decode
    interrupt: data.View  # if there is one, that instruction enters only to trap
    flow: data.View

    # Inputs about the instruction that is here.
    operands: list[Signal]
    may_start: Signal  # no operand is missing, and no partner holds it back
    following_pc: Signal  # its pc + 4
    refused_by_unit: Signal
    coprocessor_failed: Signal
    stack_overflow: Signal
    wrong_path: Signal  # a branch that issues beside it, and is older, goes elsewhere

    # Outputs about it.
    instruction: data.View
    present: Signal
    running: Signal
    starting: Signal
    issuing: Signal
    alu_b: Signal  # the second operand, or the immediate
    result: Signal
    jump: data.View
    request: data.View
    executed: data.View

    def __init__(self, repertoire: Repertoire) -> None:
        self._extensions, self._layout = repertoire.extensions, decoded_layout(repertoire)
        super().__init__(
            {
                "decoded": In(self._layout),
                "interrupt": In(TRAP_CAUSE),
                "flow": In(FLOW),
                "operands": In(32).array(repertoire.source_count),
                "may_start": In(1),
                "following_pc": In(32),
                "refused_by_unit": In(1),
                "coprocessor_failed": In(1),
                "stack_overflow": In(1),
                "wrong_path": In(1),
                "instruction": Out(self._layout),
                "present": Out(1),
                "running": Out(1),
                "starting": Out(1),
                "issuing": Out(1),
                "alu_b": Out(32),
                "result": Out(32),
                "jump": Out(JUMP),
                "request": Out(REQUEST),
                "executed": Out(EXECUTED),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.branch = branch = Branch(self._layout)
        m.submodules.load_store = load_store = LoadStore(self._layout)
        m.submodules.traps = traps = Traps(self._layout)
        self._hold_instruction(m, traps)

        instruction, kind, (a, b) = self.instruction, self.instruction.kind, self.operands[:2]
        m.d.comb += [
            branch.instruction.eq(instruction),
            branch.starting.eq(self.starting),
            branch.a.eq(a),
            branch.b.eq(b),
            branch.following_pc.eq(self.following_pc),
            self.jump.eq(branch.jump),
        ]
        m.d.comb += [
            load_store.instruction.eq(instruction),
            load_store.starting.eq(self.starting),
            load_store.wrong_path.eq(self.wrong_path),
            load_store.base.eq(a),
            load_store.value.eq(b),
            self.request.eq(load_store.request),
        ]

        # One address made from the pc serves as a link, as auipc's result, as the place where fetch
        # starts again, and as the target that a misaligned jump reports.
        links = kind.jal & ~instruction.immediate[1] | kind.jalr
        wants_following = links | kind.fence_i | kind.csr
        from_pc = named(m, "from_pc", Mux(wants_following, self.following_pc, branch.target))
        self._compute(m, from_pc)

        csr, is_legal_csr = decode_csr(m, instruction.word)
        # What waits for a coprocessor is also what hears of its bus error.
        joins_coprocessor = kind.fence | kind.fence_i | self._uses(lambda each: each.is_coprocessor)
        m.d.comb += [
            traps.faults.misaligned_access.eq(load_store.misaligned),
            traps.faults.misaligned_branch.eq(branch.misaligned),
            traps.faults.misaligned_jalr.eq(kind.jalr & self.request.address[1]),
            traps.faults.illegal_csr.eq(kind.csr & ~is_legal_csr),
            traps.faults.refused_by_unit.eq(self.refused_by_unit),
            traps.faults.coprocessor_failed.eq(joins_coprocessor & self.coprocessor_failed),
            traps.faults.stack_overflow.eq(self.stack_overflow),
        ]

        out, issuing, is_access = self.executed, self.issuing, kind.load | kind.store
        fetches_again = kind.jalr | kind.mret | kind.fence_i | kind.csr & csr.writes
        has_slow_unit = self._uses(lambda each: not each.pipelined and not each.is_prompt)
        from_rs1 = Cat(self.request.address[0] & is_access, self.request.address[1:])
        m.d.comb += [
            out.valid.eq(issuing),
            out.traps.eq(traps.traps),
            out.redirects.eq(issuing & fetches_again),
            out.awaits_bus.eq(issuing & is_access & ~load_store.misaligned),
            out.awaits_unit.eq(issuing & has_slow_unit & ~self.refused_by_unit),
            out.is_mret.eq(kind.mret),
            out.is_fence_i.eq(kind.fence_i),
            out.is_csr.eq(kind.csr),
            out.csr.eq(csr),
            out.cause.eq(traps.cause),
            out.funct3.eq(field_value(instruction.word, SELECTORS["funct3"])),
            out.pc.eq(instruction.pc),
            out.address.eq(Mux(is_access | kind.jalr, from_rs1, from_pc)),
        ]

        has_effect = self.jump.taken | self.request.request
        m.d.sync += Assert(~has_effect | issuing, "an instruction acts, but stays in execute")
        return m

    def _hold_instruction(self, m: Module, traps: Traps) -> None:
        """The registers between decode and execute, and how far their instruction has come."""
        flow, decoded, interrupt = self.flow, self.decoded, self.interrupt
        instruction = Signal(self._layout, reset_less=True)
        preempted, preemption = Signal(reset_less=True), Signal(TRAP_CAUSE, reset_less=True)
        with m.If(flow.advance & ~flow.stall):
            m.d.sync += [
                self.present.eq(decoded.valid & ~flow.discard),
                instruction.eq(decoded),
                preempted.eq(interrupt.interrupt | decoded.error),
                preemption.eq(Mux(interrupt.interrupt, interrupt, Cause.FETCH_FAULT)),
            ]
        with m.If(flow.flush):  # even during a stall
            m.d.sync += self.present.eq(0)

        m.d.comb += [
            self.instruction.eq(instruction),
            self.running.eq(self.present & instruction.legal & ~preempted),
            self.starting.eq(self.running & self.may_start & flow.advance & ~flow.flush),
            self.issuing.eq(self.running & ~flow.stall & ~flow.flush & ~self.wrong_path),
            traps.instruction.eq(instruction),
            traps.cannot_run.eq(self.present & ~self.running & ~flow.flush),
            traps.preempted.eq(preempted),
            traps.preemption.eq(preemption),
            traps.issuing.eq(self.issuing),
        ]

    def _compute(self, m: Module, from_pc: Value) -> None:
        instruction, kind, (a, b) = self.instruction, self.instruction.kind, self.operands[:2]
        m.submodules.alu = alu = Alu()

        # An operand that an instruction lacks is zero, so an OR can put another value in its place.
        immediate = Mux(instruction.b_is_immediate, instruction.immediate, 0)
        pc_result = Mux(kind.auipc | kind.jal | kind.jalr, from_pc, 0)
        has_csr_immediate = kind.csr & field_value(instruction.word, SELECTORS["funct3"])[2]
        csr_immediate = Mux(has_csr_immediate, field_value(instruction.word, CSR_IMMEDIATE), 0)
        m.d.comb += [
            self.alu_b.eq(b | immediate),
            alu.control.eq(instruction.alu),
            alu.a.eq(a),
            alu.b.eq(self.alu_b),
            alu.other.eq(pc_result | csr_immediate),
            self.result.eq(alu.result),
        ]

    def _uses(self, is_such: Callable[[Extension], bool]) -> Value:
        """Whether the instruction is for the unit of such an extension."""
        bits = zip(self.instruction.unit, self._extensions, strict=True)
        return Cat(bit for bit, extension in bits if is_such(extension)).any()
