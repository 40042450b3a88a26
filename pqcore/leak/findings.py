"""What depends on a secret, where in the program, and which marks the secret came from."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import StrEnum

from pqcore.errors import PqcoreError
from pqcore.isa.disassemble import disassemble
from pqcore.leak.source import has_no_branch, nearest_with_code
from pqcore.sim.backtrace import Backtrace
from pqcore.sim.diagnose import place as place_of
from pqcore.sim.run import Run

_MARK_BITS = 64  # of a set of marks. Any more marks share those bits.


class Dependence(StrEnum):
    BRANCH = "branch"
    JUMP = "jump"
    ADDRESS = "address"
    WAIT = "wait"
    TRAP = "trap"  # a unit refuses some values of the secret

    @property
    def bit(self) -> int:
        """As unit_bench.h has it."""
        return 1 << list(Dependence).index(self)


@dataclass
class Leak:
    """It stands for all the instructions that leak alike, on one line and with the same callers."""

    kind: Dependence
    address: int  # of the first of them
    instruction: str
    source_line: str | None
    call_stack: list[str]  # innermost first
    marks: list[str]
    times: int
    made_by_compiler: bool  # it is a branch, and its line of source has none


Calls = tuple[int, ...]  # an instruction's address, and then that of each call that led to it


class Findings:
    def __init__(self, run: Run, backtrace: Backtrace) -> None:
        self._run, self._backtrace = run, backtrace
        self._marks: dict[Calls, int] = {}
        self._times: Counter[tuple[Dependence, Calls]] = Counter()
        self._origins: dict[tuple[Dependence, Calls], int] = defaultdict(int)

    @property
    def has_marks(self) -> bool:
        return bool(self._marks)

    def mark(self, calls: Calls) -> int:
        """The set that has only this PQ_SECRET, as it was reached this time."""
        return self._marks.setdefault(calls, 1 << len(self._marks) % _MARK_BITS)

    def add(self, kind: Dependence, calls: Calls, marks: int) -> None:
        self._times[kind, calls] += 1
        self._origins[kind, calls] |= marks

    def names_of(self, marks: int) -> list[str]:
        chosen = (calls for calls, mark in self._marks.items() if mark & marks)
        return list(
            dict.fromkeys(", called from ".join(self._backtrace.lines(each)) for each in chosen)
        )

    def leaks(self) -> list[Leak]:
        """In the order in which they first happened."""
        run, found = self._run, dict[tuple[str, ...], Leak]()
        for (kind, calls), times in self._times.items():
            pc, shown = calls[0], nearest_with_code(run.image, calls[0])
            line, stack = run.image.source_line(shown), self._backtrace.lines([shown, *calls[1:]])
            if (key := (kind, line or hex(pc), *stack)) not in found:
                place = run.image.source_place(pc) if kind is Dependence.BRANCH else None
                found[key] = Leak(
                    kind,
                    pc,
                    disassemble(run.word_at(pc), run.config.instructions, pc=pc),
                    line,
                    stack,
                    marks=[],
                    times=0,
                    made_by_compiler=bool(place)
                    and has_no_branch(place, run.image.names_known_at(pc)),
                )
            leak = found[key]
            leak.times += times
            leak.marks = list(dict.fromkeys(leak.marks + self.names_of(self._origins[kind, calls])))
        return list(found.values())


def check_marked_bytes(run: Run, mark: str, pc: int, address: int, size: int) -> None:
    ram = run.config.ram
    if size and not ram.base <= address <= ram.end - size:
        raise PqcoreError(
            f"{mark} {place_of(pc, run.image)} marks {size:,} bytes at {address:#x}, which are not "
            f"all in RAM. Give it a pointer and then a size, as in {mark}(&key, sizeof key)."
        )
