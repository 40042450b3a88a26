"""Where a run's cycles went: the timing model, following what an engine retires.

`--stalls`, `--log`, `profile` and `trace` all take their reasons from here.
"""

from collections import Counter
from typing import Self

from pqcore.config import Config
from pqcore.isa.disassemble import disassemble
from pqcore.isa.rv32i import RV32I
from pqcore.sim import diagnose
from pqcore.sim.model.clock import Clock
from pqcore.sim.record import Retired
from pqcore.sim.run import Run

_WFI = RV32I["wfi"].match

Lost = tuple[str, int]  # a reason, and cycles


class Stalls:
    """An observer. Cycles that the model did not predict are "unexplained"."""

    _run: Run

    def __init__(self, config: Config) -> None:
        self._clock = Clock(config, lambda address: self._run.word_at(address))
        self._clock.on_stall = lambda reason, cycles: self.latest.append((reason, cycles))
        self.instructions = 0
        self.latest: list[Lost] = []  # what the last instruction waited for, or cost
        self._waits = self._held = 0
        self.paired = False  # it issued beside the one before
        self.divergence: str | None = None

    def follow(self, run: Run) -> Self:
        """Before the run starts. An instruction's neighbour is read from its memory."""
        self._run = run
        return self

    def __call__(self, record: Retired) -> None:
        clock = self._clock
        self.latest, self.paired = [], clock.in_pair
        self.instructions += 1
        cycle = clock.issue(record.word, record.pc)
        if record.word == _WFI:  # only the outside world knows for how long
            clock.wait("wfi", record.cycle - cycle)
            cycle = record.cycle
        self._waits, self._held = len(self.latest), clock.retire(record)
        cycle += self._held
        if cycle != record.cycle:
            clock.freeze("unexplained", record.cycle - cycle)
            self.divergence = self.divergence or self._describe(record, cycle)

    def phases(self) -> tuple[list[Lost], list[Lost], list[Lost]]:
        """`latest` in three: the waits before commit, those in commit, and the bubbles after."""
        before, rest = self.latest[: self._waits], self.latest[self._waits :]
        return (before, rest, []) if self._held else (before, [], rest)

    def cycles(self) -> dict[str, int]:
        """By reason, the stalls largest first. They add up to the run's cycles."""
        pairs = self._clock.pairs
        issued = {"one instruction": self.instructions - 2 * pairs, "a pair": pairs}
        stalls = Counter({reason: n for reason, n in self._clock.stalls.items() if n})
        return {name: n for name, n in issued.items() if n} | dict(stalls.most_common())

    def _describe(self, record: Retired, predicted: int) -> str:
        text = disassemble(record.word, self._run.config.instructions, pc=record.pc)
        return (
            f"The timing model first differs at instruction {self.instructions:,}, {text} "
            f"{diagnose.place(record.pc, self._run.image)}: it predicts cycle {predicted:,}, and "
            f"the RTL gives {record.cycle:,}."
        )
