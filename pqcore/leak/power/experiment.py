"""The test itself: one set of traces to find suspect cycles, and a second to confirm them."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from pqcore.isa.disassemble import disassemble
from pqcore.leak.power.sampler import Sampler, Trace
from pqcore.leak.power.saving import saving
from pqcore.leak.power.statistics import CUSTOMARY_THRESHOLD, Comparison, threshold
from pqcore.leak.power.timeline import Timeline
from pqcore.sim.record import Retired
from pqcore.sim.run import Run
from pqcore.toolchain.heartbeat import measured_by

_MOST_TALLIES = 2_000_000  # cycles times registers, at a time


class TimingLeak(Exception):
    """Two traces have regions of different lengths. A length of zero is a region with no end."""

    def __init__(self, first: int, other: int) -> None:
        self.first, self.other = first, other


@dataclass
class PowerLeak:
    cycle: int  # of the region, from 0
    t: float
    t_again: float  # in the second set
    registers: list[str]  # the one that leaks most comes first
    instruction: str  # whose data that register takes. A pair is joined by " | ".
    after: str  # the instruction whose data it had before
    address: int | None
    source_line: str | None


@dataclass
class Experiment:
    """`perform` fills in the results."""

    traces: int  # in each set: every other one is fixed
    seed: int
    folder: Path | None = None  # for the first set

    length: int = field(default=0, init=False)
    threshold: float = field(default=0, init=False)
    t: NDArray[np.float64] = field(init=False)
    t_again: NDArray[np.float64] | None = field(default=None, init=False)
    leaks: list[PowerLeak] = field(default_factory=list, init=False)
    unconfirmed: int = field(default=0, init=False)

    def perform(self, sampler: Sampler, run: Run) -> None:
        self._sampler, self._run, self._timeline = sampler, run, Timeline(run.config)
        sampler.watch(self._timeline.see)
        first = sampler.take(Random(self.seed), is_fixed=True)
        sampler.watch(None)
        self.length, self._first_cycle = len(first.changes), first.first_cycle
        self.threshold = threshold(self.length, self.traces)

        totals = Comparison(first.changes.shape)
        with saving(self.folder, self.traces, first) if self.folder else nullcontext() as save:
            for trace, is_fixed in self._set("first"):
                totals.add(trace.changes, is_fixed=is_fixed)
                if save:
                    save(trace, is_fixed)
        self.t = totals.t

        suspects = np.flatnonzero(abs(self.t) > self.threshold).tolist()
        at_a_time = _MOST_TALLIES // len(sampler.registers)
        for start in range(0, len(suspects), at_a_time):
            self._confirm(suspects[start : start + at_a_time])
        self.unconfirmed = len(suspects) - len(self.leaks)

    def _set(self, name: str) -> Iterator[tuple[Trace, bool]]:
        random, number = Random(f"{name} {self.seed}"), 0
        with measured_by(lambda: f"trace {number:,} of {self.traces:,} in the {name} set"):
            for number in range(self.traces):
                trace = self._sampler.take(random, is_fixed=number % 2 == 0)
                if len(trace.changes) != self.length:
                    raise TimingLeak(self.length, len(trace.changes))
                yield trace, number % 2 == 0

    def _confirm(self, cycles: Sequence[int]) -> None:
        self._sampler.tally(cycles)
        totals = Comparison((self.length,))
        parts = Comparison((len(cycles), len(self._sampler.registers)))
        for trace, is_fixed in self._set("second"):
            totals.add(trace.changes, is_fixed=is_fixed)
            parts.add(trace.by_register, is_fixed=is_fixed)
        again = self.t_again = totals.t
        for cycle, t, difference in zip(cycles, parts.t, parts.difference, strict=True):
            sign = np.sign(self.t[cycle])
            if sign * again[cycle] > self.threshold:
                self.leaks.append(self._leak(cycle, again[cycle], sign * t, sign * difference))

    def _leak(
        self, cycle: int, t_again: float, t: NDArray[np.float64], difference: NDArray[np.float64]
    ) -> PowerLeak:
        """`t` and `difference` are of each register, and positive where they add to the leak."""
        leaking = np.flatnonzero(t >= min(CUSTOMARY_THRESHOLD, t.max())).tolist()
        # Of two that leak about as much, the one that the data reaches first is the cause.
        most, registers = difference[leaking].max(), self._sampler.registers
        leaking.sort(key=lambda n: (difference[n] < most / 2, registers[n].age, -difference[n]))
        records, earlier = self._timeline.behind(registers[leaking[0]], self._first_cycle + cycle)
        return PowerLeak(
            cycle,
            float(self.t[cycle]),
            float(t_again),
            [registers[n].name for n in leaking],
            self._text(records),
            self._text(earlier),
            records[0].pc if records else None,
            self._run.image.source_line(records[0].pc) if records else None,
        )

    def _text(self, records: Sequence[Retired]) -> str:
        known = self._run.config.instructions
        return " | ".join(disassemble(each.word, known, pc=each.pc) for each in records)
