"""From a failing program to a small one that fails in the same way."""

from dataclasses import replace

from pqcore.sim.run import Disturbance, Engine
from pqcore.verify.lockstep import MAX_RECORDS, Mismatch, compare
from pqcore.verify.program import ENTRY, Program

_MAX_TRIES = 600

# A broken piece may rightly hang, or store into code, but that never shows as one of these.
_DATAPATH = ("operand", "destination", "result", "address", "cycle")


def shrink(engine: Engine, program: Program, mismatch: Mismatch) -> tuple[Program, Mismatch]:
    """Drops the disturbance, then whole pieces, then single instructions."""
    shrinker = _Shrinker(engine, program, mismatch)
    if mismatch.kind != "hang":  # a wfi that waits for the external line would hang by right
        shrinker.keep_if_failing(replace(program, disturbance=Disturbance()))
    shrinker.drop_pieces()
    if mismatch.kind.startswith(_DATAPATH):
        words = [[word] for word in shrinker.program.words]
        shrinker.keep_if_failing(replace(shrinker.program, pieces=words))
        shrinker.drop_jumps()
        shrinker.drop_pieces()
    return shrinker.program, shrinker.mismatch


class _Shrinker:
    def __init__(self, engine: Engine, program: Program, mismatch: Mismatch) -> None:
        self.program, self.mismatch = program, mismatch
        self._engine, self._tries, self._max_records = engine, 0, MAX_RECORDS

    def keep_if_failing(self, candidate: Program) -> None:
        self._tries += 1
        if self._tries <= _MAX_TRIES:
            outcome = compare(self._engine, candidate, self._max_records)
            if outcome.mismatch and outcome.mismatch.kind == self.mismatch.kind:
                self.program, self.mismatch = candidate, outcome.mismatch
                self._max_records = 2 * len(outcome.records) + 100  # cuts endless loops short

    def drop_jumps(self) -> None:
        """And all that they skip. Each piece must be one word by now."""
        records = compare(self._engine, self.program).records
        kept = {each.pc for each in records if each.next_pc == each.pc + 4} | {self.mismatch.pc}
        pieces = [piece for n, piece in enumerate(self.program.pieces) if ENTRY + 4 * n in kept]
        self.keep_if_failing(replace(self.program, pieces=pieces))

    def drop_pieces(self) -> None:
        """In runs: long ones first, and from the end."""
        length = len(self.program.pieces)
        while True:
            length, before = max(length // 2, 1), len(self.program.pieces)
            for start in reversed(range(0, before, length)):
                pieces = self.program.pieces
                rest = pieces[:start] + pieces[start + length :]
                self.keep_if_failing(replace(self.program, pieces=rest))
            if length == 1 and len(self.program.pieces) == before:
                return
