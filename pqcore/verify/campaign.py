"""A whole run of `pqcore verify`: program after program, until enough agree or one does not."""

from dataclasses import dataclass

from pqcore.errors import PqcoreError
from pqcore.sim.run import Engine
from pqcore.toolchain.progress import log
from pqcore.verify.coverage import Coverage
from pqcore.verify.generate import generate
from pqcore.verify.lockstep import MAX_RECORDS, Mismatch, compare
from pqcore.verify.program import Program
from pqcore.verify.shrink import shrink

_PROGRESS_STEP = 1_000_000


@dataclass(frozen=True)
class Failure:
    seed: int | None  # None for a replayed program
    program: Program
    mismatch: Mismatch


class Campaign:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.coverage = Coverage(engine.config)
        self.programs = self.instructions = self.timed_instructions = 0

    def run(self, *, seed: int, instructions: int) -> Failure | None:
        """Each program has the next seed, so that a failing one can be made again alone."""
        while (before := self.instructions) < instructions:
            program = generate(self._engine.config, seed, on_wishbone=bool(self._engine.memories))
            if mismatch := self._check(program):
                log.info("Shrinking the program of seed %d, which fails", seed)
                return Failure(seed, *shrink(self._engine, program, mismatch))
            if before // _PROGRESS_STEP != self.instructions // _PROGRESS_STEP:
                log.info("%s instructions agree", f"{self.instructions:,}")
            seed += 1
        return None

    def replay(self, program: Program) -> Failure | None:
        mismatch = self._check(program, must_finish=False)
        return Failure(None, program, mismatch) if mismatch else None

    def _check(self, program: Program, *, must_finish: bool = True) -> Mismatch | None:
        outcome = compare(self._engine, program)
        if must_finish and not (outcome.finished or outcome.mismatch):
            raise PqcoreError(
                f"a random program did not end in {MAX_RECORDS:,} instructions, on the RTL and the "
                "model alike. That is a bug in pqcore: report it, and try another --seed."
            )
        self.programs += 1
        self.instructions += len(outcome.records)
        self.timed_instructions += len(outcome.records) * outcome.timed
        self.coverage.add(outcome.records)
        return outcome.mismatch
