"""One instruction's way through the pipeline."""

from dataclasses import dataclass, field

from pqcore.isa.instruction import Instruction
from pqcore.sim.record import Retired

FETCH, QUEUE, PAIR, DECODE, EXECUTE, COMMIT, LATE, WRITE_BACK = "FQPDXC-W"
STAGES = {
    FETCH: "fetch",
    QUEUE: "queue",
    PAIR: "pair",
    DECODE: "decode",
    EXECUTE: "execute",
    COMMIT: "commit",
    LATE: "on its way to write-back",
    WRITE_BACK: "write-back",
}


@dataclass(slots=True)
class Stall:
    reason: str
    start: int
    cycles: int
    cause: "Row | None"  # the instruction that it waits for


@dataclass(slots=True, eq=False)
class Row:
    pc: int
    word: int
    instruction: Instruction | None
    stages: list[tuple[str, int]]  # each with its first cycle
    end: int | None = None  # the cycle after its last
    record: Retired | None = None  # None if it was flushed
    beside: "Row | None" = None  # the other of its pair
    stalls: list[Stall] = field(default_factory=list)
    flushed_by: "Row | None" = None
    bubbles: dict[str, int] = field(default_factory=dict)  # the cycles lost after it, by reason

    @property
    def start(self) -> int:
        return self.stages[0][1]

    def spans(self, cut: int | None = None) -> list[tuple[str, int, int]]:
        """Each stage with its first cycle and its length. If it has not ended, it ends at `cut`."""
        last = cut if self.end is None else self.end
        assert last is not None
        ends = [*(start for _, start in self.stages[1:]), last]
        return [(name, at, end - at) for (name, at), end in zip(self.stages, ends, strict=True)]
