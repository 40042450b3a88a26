"""Counts the bits that change in the SoC's registers: a proxy for energy."""

import ctypes
from pathlib import Path

from pqcore.config import Config
from pqcore.sim import builders
from pqcore.sim.compiled_engine import CompiledEngine
from pqcore.sim.harness import READS_CYCLE
from pqcore.sim.record import Retired
from pqcore.sim.run import Run


class ToggleCounter(CompiledEngine):
    """A slower compiled engine. `prepare` raises UntranslatableError for a design that it cannot
    count.

    A benchmark reads the cycle counter before and after each operation. After a run, `spans` has
    the toggles between each two such reads.
    """

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.spans: list[int] = []

    def run(self, run: Run) -> None:
        count, stamps = self.prepare().pq_toggles, []
        count.restype, count.argtypes = ctypes.c_uint64, [ctypes.c_void_p]

        def stamp(record: Retired) -> None:
            if record.word & READS_CYCLE.mask == READS_CYCLE.match:
                stamps.append(count(self._simulation))

        run.sparse = run.sparse or run.observer is None
        run.observe(stamp)
        super().run(run)
        self.spans = [stop - start for start, stop in zip(stamps[::2], stamps[1::2], strict=False)]

    def _build(self, waveforms: bool) -> Path:
        return builders.translated(self.config, count_toggles=True)
