"""Follows instructions through the stages, by the RTL's own control signals."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain

from pqcore.config import Config
from pqcore.isa.background import BackgroundInstruction
from pqcore.isa.disassemble import identify
from pqcore.isa.fields import registers_in
from pqcore.isa.rv32i import Kind, kind_of
from pqcore.sim.record import Probed, Retired
from pqcore.timing import writeback_depth
from pqcore.trace.row import COMMIT, DECODE, EXECUTE, FETCH, LATE, PAIR, WRITE_BACK, Row, Stall

Slot = list[Row]  # a bubble, an instruction or a pair


class Tracker:
    """Give it every cycle in turn. `rows` grows in the order of fetching."""

    def __init__(self, config: Config, word_at: Callable[[int], int]) -> None:
        self.rows: list[Row] = []
        self._config, self._word_at = config, word_at
        self._identify = cache(lambda word: identify(word, config.instructions))
        self._owners = {mnemonic: each.name for mnemonic, each in config.owners.items()}
        self._late = [COMMIT, *[LATE] * (writeback_depth(config.all_extensions) - 3), WRITE_BACK]
        self._pair: Slot = []
        self._decode: Slot = []
        self._execute: Slot = []
        self._behind: deque[Slot] = deque([[] for _ in self._late])  # from commit on
        self._issued: Row | None = None  # the latest
        self._working: Row | None = None  # the latest that left a unit at work
        self._fetched = 0  # last cycle's address

    def step(self, cycle: int, now: Probed, records: list[Retired]) -> None:
        self._admit(cycle, now)
        self._fetched = now.fetch_address
        if now.frozen:
            for row in self._behind[0][-1:]:
                self._stall(row, cycle, self._owner(row) or "wait states", None)
            return
        self._account(cycle, now)
        self._retire(cycle, records)
        self._flush(cycle, now)
        self._move(cycle + 1, now)

    def _admit(self, cycle: int, now: Probed) -> None:
        """A word gets its row when memory answers."""
        if now.decoding and not self._decode:
            self._decode = [self._new(now.decode_pc, [(FETCH, cycle - 1), (DECODE, cycle)])]
        if now.paired and len(self._decode) == 1:
            (first,) = self._decode
            second = self._new(first.pc + 4, [*first.stages])
            first.beside, second.beside = second, first
            self._decode.append(second)
        if self._config.paired and now.answered and not self._pair:
            pc = self._decode[-1].pc + 4 if self._decode else self._fetched
            self._pair = [self._new(pc, [(FETCH, cycle - 1), (PAIR, cycle)])]

    def _new(self, pc: int, stages: list[tuple[str, int]]) -> Row:
        word = self._word_at(pc)
        self.rows.append(Row(pc, word, self._identify(word), stages))
        return self.rows[-1]

    def _account(self, cycle: int, now: Probed) -> None:
        """Gives the cycle to an instruction, unless one issues in it."""
        if now.redirects or not self._execute:
            if self._issued:
                self._issued.bubbles += 1
        elif not now.stalled:
            self._issued = self._execute[-1]
            if isinstance(self._issued.instruction, BackgroundInstruction):
                self._working = self._issued
        elif now.waiting:
            row, cause = self._awaited()
            mnemonic = cause and cause.instruction and cause.instruction.mnemonic
            reason = self._config.timing.result_reason(mnemonic) if mnemonic else "a result"
            self._stall(row, cycle, reason, cause)
        else:
            row = self._execute[0]
            if _kind(row) is Kind.WFI:
                self._stall(row, cycle, "wfi", None)
            else:  # for its own unit, or it is a fence
                unit = self._owner(row) or self._owner(self._working) or "a unit"
                cause = self._working if self._owner(self._working) == unit else None
                self._stall(row, cycle, f"{unit} busy", cause)

    def _awaited(self) -> tuple[Row, Row | None]:
        """The instruction in execute whose operand comes last, and the one that makes it."""
        makers: dict[int, tuple[int, Row]] = {}  # by register, with the cycles still to go
        for age, slot in reversed(list(enumerate(self._behind, start=1))):
            for row in slot:
                if record := row.instruction:
                    left = self._config.latencies[record.mnemonic] - age
                    makers |= dict.fromkeys(registers_in(row.word, record.writes), (left, row))
        waits = (
            (*makers[register], row)
            for row in self._execute
            for register in registers_in(row.word, row.instruction.reads if row.instruction else ())
            if register in makers
        )
        _, cause, row = max(waits, key=lambda wait: wait[0], default=(0, None, self._execute[0]))
        return row, cause

    def _stall(self, row: Row, cycle: int, reason: str, cause: Row | None) -> None:
        if row.stalls and (row.stalls[-1].reason, row.stalls[-1].cause) == (reason, cause):
            row.stalls[-1].cycles += 1
        else:
            row.stalls.append(Stall(reason, cycle, 1, cause))

    def _owner(self, row: Row | None) -> str | None:
        return self._owners.get(row.instruction.mnemonic) if row and row.instruction else None

    def _retire(self, cycle: int, records: list[Retired]) -> None:
        for row in self._behind[-1]:
            row.end = cycle + 1
            row.record = next((each for each in records if each.pc == row.pc), None)
            if row.record and row.record.word not in (0, row.word):  # it was overwritten since
                row.word, row.instruction = row.record.word, self._identify(row.record.word)
        for row in self._behind[-1]:
            if row.record and row.record.trap:
                row.penalty = "trap"
            if not row.record:  # the older half of its pair trapped, and took its bubbles
                row.flushed_by = row.beside
                if row.beside:
                    row.beside.bubbles, row.bubbles = row.bubbles, 0
            if not row.record or row.record.trap:
                names = [name for name, _ in row.stages]
                after = names.index(COMMIT) + 1
                row.end, row.stages = row.stages[after][1], row.stages[:after]

    def _flush(self, cycle: int, now: Probed) -> None:
        if now.redirects:
            slot, younger = self._behind[0], (self._execute, self._decode, self._pair)
        elif now.jumps:
            slot, younger = self._execute, (self._decode, self._pair)
        elif now.predicts and not now.stalled:
            slot, younger = self._decode, (self._pair,)
        else:
            return
        cause = slot[-1] if slot else None  # a trace can begin after it was fetched
        if cause:
            cause.penalty = _penalty(cause)
        for row in chain(*younger):
            row.end, row.flushed_by = cycle + 1, cause
        for each in younger:
            each.clear()

    def _move(self, cycle: int, now: Probed) -> None:
        self._behind.pop()
        self._behind.appendleft([] if now.stalled else self._execute)
        _enter(cycle, zip(self._behind, self._late, strict=True))
        if not now.stalled:
            self._execute = []
            if now.decoding:
                self._execute, self._decode = self._decode, []
            if self._pair:
                self._decode, self._pair = self._pair, []
                _enter(cycle, [(self._decode, DECODE)])
            _enter(cycle, [(self._execute, EXECUTE)])


def _enter(cycle: int, moves: Iterable[tuple[Slot, str]]) -> None:
    for slot, stage in moves:
        for row in slot:
            row.stages.append((stage, cycle))


def _kind(row: Row) -> Kind | None:
    return kind_of(row.instruction) if row.instruction else None


def _penalty(row: Row) -> str:
    """A branch that steers fetch for the second time was predicted, and wrongly."""
    if _kind(row) is Kind.BRANCH:
        return "loop exit" if row.penalty else "taken branch"
    if _kind(row) is Kind.JAL:
        return "jump"
    return row.instruction.mnemonic if row.instruction else "trap"
