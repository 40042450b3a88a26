"""The CORE-V eXtension interface: version 1.0, and version 0.2 as CV32E40X has it.

The host *issues* an instruction, gives its *registers*, and then *commits* or *kills* it. The
instruction waits here in a slot until it has its operands and that verdict. Only a committed one
goes on to the executor, so a kill has nothing to undo.

    offered --issue--> slot --committed--> executor --> result
                        '--killed, or rejected

An instruction that is not ours passes through the slot too, since its kill also applies to the
instructions after it.
"""

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.hosted.executor import Executor
from pqcore.isa.fields import REGISTER_FIELDS
from pqcore.isa.instruction import READ_PORT
from pqcore.pipeline.patterns import field_value, is_one_of
from pqcore.pipeline.stages import Repertoire
from pqcore.units.logic import named, registered

VERDICT = data.StructLayout({"is_known": 1, "kills": 1})


class CvXif(wiring.Component):
    """The ports have the specification's names, with `_` in place of `.`.

    In version 0.2 the operands are part of the issue request, and a verdict is for one instruction
    alone. Version 1.0 has a register interface, a `hartid`, and verdicts for several at once.
    """

    issue_valid: Signal
    issue_ready: Signal
    issue_req_instr: Signal
    issue_req_id: Signal
    issue_resp_accept: Signal
    issue_resp_writeback: Signal
    commit_valid: Signal
    commit_id: Signal
    commit_kill: Signal
    result_valid: Signal
    result_ready: Signal
    result_id: Signal
    result_data: Signal
    result_rd: Signal
    result_we: Signal

    issue_req_rs: Signal  # in version 0.2
    issue_req_rs_valid: Signal

    issue_req_hartid: Signal  # in version 1.0
    issue_resp_register_read: Signal
    register_valid: Signal
    register_ready: Signal
    register_id: Signal
    register_rs: Signal
    register_rs_valid: Signal
    result_hartid: Signal

    def __init__(self, repertoire: Repertoire, *, is_ratified: bool, id_width: int) -> None:
        self._repertoire, self._is_ratified = repertoire, is_ratified
        self._operand_count = count = max(repertoire.source_count, 2)
        ratified = {
            "issue_req_hartid": In(1),
            "issue_resp_register_read": Out(count),
            "register_valid": In(1),
            "register_ready": Out(1),
            "register_id": In(id_width),
            "register_rs": In(32 * count),
            "register_rs_valid": In(count),
            "result_hartid": Out(1),
        }
        earlier = {"issue_req_rs": In(32 * count), "issue_req_rs_valid": In(count)}
        super().__init__(
            {
                "issue_valid": In(1),
                "issue_ready": Out(1),
                "issue_req_instr": In(32),
                "issue_req_id": In(id_width),
                "issue_resp_accept": Out(1),
                "issue_resp_writeback": Out(1),
                **(ratified if is_ratified else earlier),
                "commit_valid": In(1),
                "commit_id": In(id_width),
                "commit_kill": In(1),
                "result_valid": Out(1),
                "result_ready": In(1),
                "result_id": Out(id_width),
                "result_data": Out(32),
                "result_rd": Out(5),
                "result_we": Out(1),
            }
        )

        flags = ("is_full", "is_accepted", "writes", "has_operands", "hartid")
        slot = {"id": id_width, "word": 32, "operands": 32 * count, "verdict": VERDICT}
        self._slot = Signal(data.StructLayout(dict.fromkeys(flags, 1) | slot), name="slot")
        self._executor = Executor(repertoire)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.executor = executor = self._executor
        slot = self._slot

        was_waiting = Signal()
        m.d.sync += was_waiting.eq(self.issue_valid & ~self.issue_ready)
        same_id = self.issue_req_id == registered(m, "offered_id", self.issue_req_id)
        still_offered = named(m, "still_offered", was_waiting & self.issue_valid & same_id)
        verdict, offered_verdict = self._verdicts(m, still_offered)

        is_wanted = slot.is_accepted & ~verdict.kills
        is_decided = slot.is_full & verdict.is_known
        has_room = named(m, "has_room", ~slot.is_full | is_decided & ~is_wanted | executor.starts)
        m.d.comb += [
            executor.word.eq(slot.word),
            Cat(executor.operands).eq(slot.operands),
            executor.valid.eq(is_decided & is_wanted & slot.has_operands),
        ]

        m.d.sync += slot.verdict.eq(verdict)
        if self._is_ratified:
            with m.If(self.register_valid & (self.register_id == slot.id) & ~slot.has_operands):
                m.d.sync += [slot.operands.eq(self.register_rs), slot.has_operands.eq(1)]
        self._issue(m, has_room, still_offered, offered_verdict)
        self._give_results(m)
        return m

    def _verdicts(self, m: Module, still_offered: Value) -> tuple[data.View, data.View]:
        """For the slot, and for the offered instruction, whose verdict may come while it waits."""
        slot, kills = self._slot, self.commit_kill
        names_slot = slot.is_full & (self.commit_id == slot.id)
        names_offered = self.issue_valid & (self.commit_id == self.issue_req_id)

        def applies(own_id: Value, is_named: Value, by_neighbour: Value) -> Value:
            """In 1.0, a commit covers all older instructions, and a kill all newer ones."""
            if not self._is_ratified:
                return is_named
            # An id of neither is another coprocessor's, and ids count up and wrap round.
            names_an_older = (self.commit_id - own_id)[len(own_id) - 1]
            by_other = ~names_slot & ~names_offered & (names_an_older == kills)
            return is_named | by_neighbour | by_other

        def updated(name: str, earlier: Value, is_meant: Value) -> data.View:
            first = Mux(self.commit_valid & is_meant, Cat(1, kills), 0)
            return data.View(VERDICT, named(m, name, Mux(earlier.any(), earlier, first)))

        waiting = Signal(VERDICT.size, name="waiting_verdict")
        for_slot = applies(slot.id, names_slot, names_offered & ~kills)
        for_offered = applies(self.issue_req_id, names_offered, names_slot & kills)
        offered = updated("offered_verdict", Mux(still_offered, waiting, 0), for_offered)
        m.d.sync += waiting.eq(offered)
        return updated("verdict", slot.verdict.as_value(), for_slot), offered

    def _issue(self, m: Module, has_room: Value, still_offered: Value, verdict: data.View) -> None:
        slot, executor = self._slot, self._executor
        records, word = self._repertoire.instructions, self.issue_req_instr
        is_ours = named(m, "is_ours", is_one_of(word, records))
        needs = Cat(
            is_one_of(word, [x for x in records if port in map(READ_PORT.get, x.reads)])
            for port in range(self._operand_count)
        )
        if self._is_ratified:  # a host with X_ISSUE_REGISTER_SPLIT gives the registers later
            with_operands = self.register_valid & (self.register_id == self.issue_req_id)
            operands, are_valid = self.register_rs, self.register_rs_valid
        else:
            with_operands = self.issue_valid
            operands, are_valid = self.issue_req_rs, self.issue_req_rs_valid
        has_operands = named(m, "has_operands", with_operands & ((needs & ~are_valid) == 0))

        # An accepted instruction cannot trap. So one that its unit may refuse is first tried in the
        # empty slot, when all older ones are done, and is rejected if the unit would refuse it.
        may_be_refused = is_one_of(word, [each for each in records if each.legal])
        is_quiet = ~slot.is_full & ~executor.is_occupied
        was_copied = registered(m, "was_copied", is_quiet & has_operands) & still_offered
        is_tried = was_copied & executor.unit_is_ready
        is_refused = may_be_refused & (~with_operands | executor.is_illegal)
        can_answer = ~with_operands | has_operands & (~may_be_refused | is_tried)

        writes = is_one_of(word, [each for each in records if each.writes])
        m.d.comb += [
            self.issue_ready.eq(has_room & can_answer),
            self.issue_resp_accept.eq(is_ours & ~is_refused),
            self.issue_resp_writeback.eq(self.issue_resp_accept & writes),
        ]
        if self._is_ratified:
            m.d.comb += [
                self.issue_resp_register_read.eq(Mux(self.issue_resp_accept, needs, 0)),
                self.register_ready.eq(self.issue_ready | ~(self.issue_valid & with_operands)),
            ]

        with m.If(has_room):
            m.d.sync += slot.is_full.eq(self.issue_valid & self.issue_ready)
        with m.If(has_room & self.issue_valid):
            m.d.sync += [
                slot.is_accepted.eq(self.issue_resp_accept),
                slot.writes.eq(writes),
                slot.has_operands.eq(has_operands | (needs == 0)),
                slot.hartid.eq(self.issue_req_hartid if self._is_ratified else 0),
                slot.id.eq(self.issue_req_id),
                slot.word.eq(word),
                slot.verdict.eq(verdict),
            ]
            for port in range(self._operand_count):  # one that is not valid may be X
                operand = Mux(has_operands & needs[port], operands.word_select(port, 32), 0)
                m.d.sync += slot.operands.word_select(port, 32).eq(operand)

    def _give_results(self, m: Module) -> None:
        slot, executor = self._slot, self._executor
        m.d.comb += [
            self.result_valid.eq(executor.result_valid),
            self.result_data.eq(Mux(self.result_we, executor.result, 0)),
            executor.result_ready.eq(self.result_ready),
        ]
        with m.If(executor.starts):
            m.d.sync += [
                self.result_id.eq(slot.id),
                self.result_rd.eq(field_value(slot.word, REGISTER_FIELDS["rd"])),
                self.result_we.eq(slot.writes),
            ]
            if self._is_ratified:
                m.d.sync += self.result_hartid.eq(slot.hartid)
