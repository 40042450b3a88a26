"""Chooses the cycles to trace, and records them."""

from dataclasses import dataclass

from pqcore.errors import PqcoreError, unknown
from pqcore.sim.profile import Path, Profile
from pqcore.sim.record import Probed, Retired
from pqcore.sim.run import Run
from pqcore.toolchain.elf import Image
from pqcore.trace.history import History
from pqcore.trace.row import Row
from pqcore.trace.tracker import Tracker

MAX_CYCLES = 200_000

# Tracking starts this much sooner, so that it knows what is in flight and what units are doing.
_LEAD_IN = 4096


@dataclass(frozen=True)
class Window:
    """The instructions that commit from cycle `first` to cycle `last`; None is the end."""

    first: int = 0
    last: int | None = None

    def check_size(self) -> None:
        if self.last is not None and self.last - self.first >= MAX_CYCLES:
            raise TooLongError(f"--cycles {self.first}:{self.last}", self.first)

    def refuse_longer(self, run: Run) -> None:
        """Makes a run at full speed that only finds out whether the program ends in time."""

        def refuse(*_: object) -> bool:
            raise TooLongError("the run", self.first)

        run.tracer, run.trace_from = refuse, self.first + MAX_CYCLES


class TooLongError(PqcoreError):
    def __init__(self, subject: str, first: int) -> None:
        super().__init__(
            f"{subject} is longer than the {MAX_CYCLES:,} cycles that a trace may have. Choose a "
            f"part with --function NAME or --cycles, as in --cycles {first}:{first + 999}."
        )


class CallFinder:
    """Finds the first call of a function that reaches into a window, and ends the run there."""

    def __init__(self, image: Image, name: str, within: Window) -> None:
        if name not in (names := [each for _, _, each in image.functions]):
            raise unknown("function", name, dict.fromkeys(names))
        self._name, self._within, self._calls = name, within, Profile(image)
        self._first = within.first if name in self._calls.path else None  # of the open call
        self._last = within.last

    def follow(self, run: Run) -> None:
        run.sparse = run.observer is None
        run.observe(self._observe)

    def _observe(self, record: Retired) -> bool:
        self._calls(record)
        is_inside = self._name in self._calls.path
        if self._last is not None and record.cycle >= self._last:
            return True
        if self._first is None:
            self._first = max(record.cycle + 1, self._within.first) if is_inside else None
        elif record.cycle - self._first >= MAX_CYCLES:
            raise TooLongError(f"the call of {self._name}", self._first)
        elif not is_inside and record.cycle < self._first:  # it ended before the window
            self._first = None
        elif not is_inside:
            self._last = record.cycle
            return True
        return False

    @property
    def found(self) -> bool:
        return self._first is not None

    def window(self) -> Window:
        if self._first is None:
            where = " in those cycles" if self._within != Window() else ""
            raise PqcoreError(
                f"{self._name} was not called{where}. If the compiler inlined it, mark it "
                "__attribute__((noinline)); `pqcore profile` lists the functions that ran."
            )
        return Window(self._first, self._last)


@dataclass(frozen=True)
class Surroundings:
    """What it takes to show the whole core in any cycle of a window."""

    rows: list[Row]  # the window's, between those that shared the pipeline with them
    first: int  # the index of the window's first
    end: int  # the cycle after the last that was recorded
    registers: list[int | None]  # before `rows`
    paths: dict[Row, Path]  # the functions that a row ran in
    frozen: list[list[int]]


class Recorder:
    """Traces a window of a run, and ends the run after it."""

    def __init__(self, window: Window, *, with_surroundings: bool = False) -> None:
        self._window, self._with_surroundings = window, with_surroundings
        self._start = self._end = max(window.first - _LEAD_IN, 0)
        self._tracker: Tracker | None = None
        self._history: History | None = None
        self._records: list[Retired] = []

    def follow(self, run: Run) -> None:
        self._tracker = Tracker(run)
        run.tracer, run.trace_from = self._step, self._start
        if self._with_surroundings:
            self._history = History(run, until=self._start)

    def _step(self, cycle: int, now: Probed, records: list[Retired]) -> bool:
        assert self._tracker
        first, last = self._window.first, self._window.last
        self._tracker.step(cycle, now, records)
        self._records += (each for each in records if each.cycle >= self._start)
        self._end = cycle + 1
        if cycle - first > MAX_CYCLES + _LEAD_IN:  # the margin lets its last instruction finish
            self._tracker = None
            raise TooLongError("the run", first)
        # By the time that a later instruction retires, all those in the window have ended.
        return last is not None and any(each.cycle > last for each in records)

    def rows(self) -> list[Row]:
        """The window's instructions, and those that they flushed."""
        first, last = self._window.first, self._window.last
        kept, is_inside = [], False
        for row in self._tracker.rows if self._tracker else ():
            if row.end is None:  # the run ended first
                break
            if row.record:
                is_inside = first <= row.record.cycle and (last is None or row.record.cycle <= last)
            if is_inside:
                kept.append(row)
        return kept

    def surroundings(self) -> Surroundings:
        """Ask once, after a run whose window has rows."""
        assert self._tracker and self._history
        everything, opening = self._tracker.rows, self.rows()[0]
        # A result can still be forwarded after write-back, until the pipeline next moves.
        since = next(
            (at for at, cycles in self._tracker.frozen if at <= opening.start <= at + cycles),
            opening.start,
        )
        begin = next(n for n, row in enumerate(everything) if row.end is None or row.end >= since)
        rows = everything[begin:]
        by_record = {row.record: row for row in rows if row.record}
        registers, paths = None, {}
        for record in self._records:
            row = by_record.get(record)
            if row and registers is None:
                registers = list(self._history.registers)
            path = self._history.replay(record)
            if row:
                paths[row] = path
        assert registers
        return Surroundings(
            rows, rows.index(opening), self._end, registers, paths, self._tracker.frozen
        )
