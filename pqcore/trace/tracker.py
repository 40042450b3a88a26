"""Follows instructions through the stages, by the RTL's own control signals."""

from collections import deque
from collections.abc import Iterable
from functools import cache

from pqcore.isa.disassemble import identify
from pqcore.isa.rv32i import Kind, kind_of
from pqcore.sim.record import Probed, Retired
from pqcore.sim.run import Run
from pqcore.timing import writeback_depth
from pqcore.trace.reasons import Reasons
from pqcore.trace.row import COMMIT, DECODE, EXECUTE, FETCH, LATE, PAIR, QUEUE, WRITE_BACK, Row

Slot = list[Row]  # a bubble, an instruction or a pair


class Tracker:
    """Give it every cycle in turn. `rows` grows in the order of fetching."""

    def __init__(self, run: Run) -> None:
        config = run.config
        self.rows: list[Row] = []
        self.frozen: list[list[int]] = []  # when no stage moved: a first cycle, and how many
        self._config, self._word_at, self._reasons = config, run.word_at, Reasons(run)
        self._identify = cache(lambda word: identify(word, config.instructions))
        self._late = [COMMIT, *[LATE] * (writeback_depth(config.all_extensions) - 3), WRITE_BACK]
        self._queue: deque[Row | None] = deque()  # None came before the trace began
        self._decode: Slot = []
        self._execute: Slot = []
        self._behind: deque[Slot] = deque([[] for _ in self._late])  # from commit on

    def step(self, cycle: int, now: Probed, records: list[Retired]) -> None:
        if not self._config.paired and now.answered and not self._decode:
            self._decode = [self._new(now.fetched_pc, [(FETCH, cycle - 1), (DECODE, cycle)])]
        if now.frozen:
            if not self.frozen or sum(self.frozen[-1]) != cycle:
                self.frozen.append([cycle, 0])
            self.frozen[-1][1] += 1
            return
        popped = self._pass_queue(cycle, now)
        self._retire(cycle, records)
        self._flush(cycle, now, popped)
        self._move(cycle + 1, now, popped)

    def _pass_queue(self, cycle: int, now: Probed) -> Slot:
        """Words get their rows as they enter the queue. Gives those that are in the pair stage."""
        queue = self._queue
        queue.extend([None] * (now.queued - len(queue)))
        for word in range(now.pushed):
            queue.append(self._new(now.fetched_pc + 4 * word, [(FETCH, cycle - 1), (QUEUE, cycle)]))
        popped = [row for _ in range(now.popped) if (row := queue.popleft())]
        _enter(cycle, [(popped, PAIR)])
        if len(popped) == 2:
            first, second = popped
            first.beside, second.beside = second, first
        return popped

    def _new(self, pc: int, stages: list[tuple[str, int]]) -> Row:
        word = self._word_at(pc)
        self.rows.append(Row(pc, word, self._identify(word), stages))
        return self.rows[-1]

    def _retire(self, cycle: int, records: list[Retired]) -> None:
        for row in self._behind[-1]:
            row.end = cycle + 1
            row.record = next((each for each in records if each.pc == row.pc), None)
            if row.record and row.record.word not in (0, row.word):  # it was overwritten since
                row.word, row.instruction = row.record.word, self._identify(row.record.word)
        rows = {row.pc: row for row in self._behind[-1]}
        for record in records:
            self._reasons.explain(record, rows.get(record.pc))
        for row in self._behind[-1]:
            if not row.record:  # the older half of its pair trapped
                row.flushed_by = row.beside
            if not row.record or row.record.trap:
                names = [name for name, _ in row.stages]
                after = names.index(COMMIT) + 1
                row.end, row.stages = row.stages[after][1], row.stages[:after]

    def _flush(self, cycle: int, now: Probed, popped: Slot) -> None:
        if now.redirects:
            causes, younger = self._behind[0], [*self._execute]
            self._execute = []
        elif now.jumps:  # which also cancels the branch's partner, if that is the younger
            count = 1 if self._execute and _is_branch(self._execute[0]) else 2
            causes, younger = self._execute[:count], self._execute[count:]
            self._execute = causes
        else:
            return
        cause = causes[-1] if causes else None  # a trace can begin after it was fetched
        for row in (*younger, *self._decode, *popped, *filter(None, self._queue)):
            row.end, row.flushed_by = cycle + 1, cause
        for each in (self._decode, popped, self._queue):
            each.clear()

    def _move(self, cycle: int, now: Probed, popped: Slot) -> None:
        self._behind.pop()
        self._behind.appendleft([] if now.stalled else self._execute)
        _enter(cycle, zip(self._behind, self._late, strict=True))
        if not now.stalled:
            self._execute, self._decode = self._decode, []
            _enter(cycle, [(self._execute, EXECUTE)])
        if popped:
            self._decode = popped
            _enter(cycle, [(self._decode, DECODE)])


def _is_branch(row: Row) -> bool:
    return row.instruction is not None and kind_of(row.instruction) in (Kind.BRANCH, Kind.JAL)


def _enter(cycle: int, moves: Iterable[tuple[Slot, str]]) -> None:
    for slot, stage in moves:
        for row in slot:
            row.stages.append((stage, cycle))
