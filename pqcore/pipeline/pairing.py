"""Paired issue's front end: two words a cycle, and a stage that chooses whether they go together.

    fetch -> pair -> decode

Whether the second word goes is known too late to choose the next address. So fetch always moves
past both, and if the second stayed behind it is `kept`, as the first of the next two.
"""

from collections.abc import Callable

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import Out

from pqcore.config import Config
from pqcore.isa.fields import IMM_B, IMM_J, REGISTER_FIELDS
from pqcore.isa.instruction import Instruction
from pqcore.isa.rv32i import RV32I, Kind
from pqcore.pipeline.bus import FetchBus
from pqcore.pipeline.decode import BUNDLE, field_value, is_access, kind_of
from pqcore.pipeline.fetch import PORTS, FetchAddress
from pqcore.pipeline.patterns import Pattern, look_up, matches_any
from pqcore.units.logic import named
from pqcore.units.slow_wire import finished

_NOP = RV32I["addi"].encode()


class PairedFetch(wiring.Component):
    """Takes the place of `Fetch`. Its outputs are the decode stage's registers."""

    bus: FetchBus
    jump: data.View
    redirect: data.View
    hold: Signal
    valid: Signal
    pc: Signal  # of the older instruction; in a bubble, of the next one in sequence
    error: Signal
    word: Signal  # all but a load or store; a nop if there is only that
    bundle: data.View

    def __init__(self, config: Config, *, reset_address: int | Value) -> None:
        self._config, self._reset_address = config, reset_address
        super().__init__({**PORTS, "bundle": Out(BUNDLE)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bus, fetched = self.bus, FetchAddress(self._reset_address)

        # The two words at `pc`.
        kept, kept_error, kept_word = Signal(), Signal(), Signal(32, reset_less=True)
        pc = named(m, "window_pc", Cat(Const(0, 2), fetched.word_address - kept)[:32])
        first = named(m, "first", Mux(kept, kept_word, bus.word))
        second = named(m, "second", Mux(kept, bus.word, bus.next_word))
        error = Mux(kept, kept_error, bus.error)
        takes_both = ~kept & bus.has_next
        pairs = named(m, "pairs", (kept & ~bus.error | takes_both) & self._may_pair(first, second))
        access_leads = named(m, "access_leads", self._is(first, is_access))

        present, has_main = Signal(), Signal(reset_less=True)
        main, here = Signal(32, reset_less=True), Signal(BUNDLE, reset_less=True)
        predicts, target = self._prediction(self.word, self.pc)
        steers = named(m, "steers", present & predicts)
        goes_on = named(m, "goes_on", bus.valid & ~self.hold & ~steers)
        with m.If(~self.hold):
            m.d.sync += [
                present.eq(goes_on),
                self.pc.eq(pc),
                self.error.eq(error),
                main.eq(Mux(access_leads, second, first)),
                has_main.eq(~access_leads | pairs),
                here.access.eq(Mux(access_leads, first, second)),
                here.has_access.eq(access_leads | pairs),
                here.paired.eq(pairs),
                here.access_leads.eq(access_leads),
            ]
        m.d.sync += [
            kept.eq(goes_on & (kept | takes_both) & ~pairs),
            kept_word.eq(second),
            kept_error.eq(kept & bus.error),
        ]
        cancelled = self.jump.taken | self.redirect.taken
        with m.If(cancelled):
            m.d.sync += [present.eq(0), kept.eq(0)]

        def usual(extra: int) -> Value:
            """Every choice comes late, so each address gets its `extra` before any is made."""
            one, two = ((fetched.word_address + n + extra // 4).shift_left(2) for n in (1, 2))
            onward = Mux(steers, target + extra, Mux(takes_both, two, one))
            return Mux(self.hold | ~(steers | bus.valid), pc + extra, onward)[:32]

        jump, redirect = self.jump, self.redirect
        fetched.drive(m, platform, bus, usual(0), jump=jump, redirect=redirect)
        after = finished(m, platform, Mux(redirect.taken, redirect.target + 4, usual(4)))
        m.d.comb += bus.next_address.eq(Mux(jump.taken, jump.target + 4, after))
        m.d.comb += [
            self.valid.eq(present & ~cancelled),
            self.word.eq(Mux(has_main, main, _NOP)),
            self.bundle.eq(here),
            self.bundle.predicted.eq(predicts),
        ]
        return m

    def _is(self, word: Value, holds: Callable[[Instruction], bool]) -> Value:
        records = filter(holds, self._config.instructions)
        return matches_any(word, (Pattern(record.mask, record.match) for record in records))

    def _may_pair(self, first: Value, second: Value) -> Value:
        """`pqcore.timing`'s rule, in logic."""
        timing = self._config.timing
        partners = {group for _, group in timing.pairs}

        def computes(record: Instruction) -> bool:
            return "compute" in timing.groups[record.mnemonic]

        def accesses(record: Instruction) -> bool:
            return not partners.isdisjoint(timing.groups[record.mnemonic])

        def names(word: Value, field: str, uses: Callable[[Instruction], bool]) -> Value:
            table = {
                Pattern(record.mask, record.match): int(uses(record))
                for record in self._config.instructions
                if computes(record) or accesses(record)
            }
            return look_up(word, table) & field_value(word, REGISTER_FIELDS[field]).any()

        clashes = [
            names(first, written, lambda record, f=written: f in record.writes)
            & names(second, used, lambda record, f=used: f in record.operands)
            & (field_value(first, a) == field_value(second, b))
            for written, a in REGISTER_FIELDS.items()
            for used, b in REGISTER_FIELDS.items()
        ]
        in_order = self._is(first, computes) & self._is(second, accesses)
        reversed_order = self._is(first, accesses) & self._is(second, computes)
        return (in_order | reversed_order) & ~Cat(clashes).any()

    def _prediction(self, word: Value, pc: Value) -> tuple[Value, Value]:
        """Whether decode jumps, and where to. It leaves a misaligned target for execute to trap."""
        is_jal = self._is(word, lambda record: kind_of(record) is Kind.JAL)
        is_branch = self._is(word, lambda record: kind_of(record) is Kind.BRANCH)
        jal_bit = (RV32I["jal"].opcode ^ RV32I["beq"].opcode).bit_length() - 1
        offset = Mux(word[jal_bit], field_value(word, IMM_J), field_value(word, IMM_B))
        return (is_jal | is_branch & offset[-1]) & ~offset[1], (pc + offset)[:32]
