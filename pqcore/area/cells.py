"""A cell library: each cell's area, its logic, and the tables that give its delays.

Times are in nanoseconds, and loads in picofarads. A slew is the time that an edge takes.
"""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pqcore.area.functions import truth_table
from pqcore.area.liberty import Group

EDGES = ("rise", "fall")
SENSES = {  # for a rising and for a falling output, the input's edges that can cause it
    "positive_unate": ((0,), (1,)),
    "negative_unate": ((1,), (0,)),
    "non_unate": ((0, 1), (0, 1)),
}

# A gate's number of inputs, and its truth table.
BUFFER, INVERTER, NAND = (1, 0b10), (1, 0b01), (2, 0b0111)


@dataclass(frozen=True)
class Table:
    """A time, by an input's slew and by the output's load. A set-up time has the clock's slew in
    place of the load."""

    slews: Sequence[float]
    loads: Sequence[float]
    times: Sequence[Sequence[float]]

    def at(self, slew: float, load: float) -> float:
        """Between the table's points, and beyond them, it follows straight lines."""
        row, down = _place(self.slews, slew)
        column, across = _place(self.loads, load)
        upper, lower = self.times[row], self.times[row + 1]
        near = upper[column] + across * (upper[column + 1] - upper[column])
        far = lower[column] + across * (lower[column + 1] - lower[column])
        return near + down * (far - near)


def _place(axis: Sequence[float], value: float) -> tuple[int, float]:
    """The point before the value, and how far the value is from it towards the next."""
    before = bisect(axis, value, 1, len(axis) - 1) - 1
    return before, (value - axis[before]) / (axis[before + 1] - axis[before])


@dataclass(frozen=True)
class Arc:
    """One edge of an output, as it follows an input. An edge is an index into EDGES."""

    source: str
    output: str
    edge: int
    sense: str  # a key of SENSES
    delay: Table
    slew: Table


@dataclass(frozen=True)
class Cell:
    name: str
    area: float
    loads: dict[str, tuple[float, ...]]  # of each input, by edge
    functions: dict[str, str]  # of each output; a gate has one
    arcs: list[Arc]  # a flip-flop has only those from its clock
    state: Group | None = None  # a flip-flop's `ff` group
    setups: Sequence[tuple[str, int, Table]] = ()  # an input, its edge, and how early that is due

    @property
    def is_flip_flop(self) -> bool:
        return self.state is not None

    @cached_property
    def logic(self) -> int | None:
        """A gate's truth table."""
        function, *_ = self.functions.values()
        return None if self.is_flip_flop else truth_table(function, list(self.loads))


@dataclass(frozen=True, eq=False)
class Library:
    name: str
    cells: dict[str, Cell] = field(repr=False)
    is_real: bool = True  # its areas are square micrometres, and its delays mean something

    def content(self) -> list[str]:
        """All that a figure can depend on."""
        return [repr(self.cells), str(self.is_real)]

    def alike(self, gate: tuple[int, int]) -> list[Cell]:
        """The cells that are this gate, with the smallest first."""
        cells = (x for x in self.cells.values() if (len(x.loads), x.logic) == gate)
        return sorted(cells, key=lambda cell: cell.area)

    @property
    def nand(self) -> Cell:
        """Its area is one gate equivalent."""
        return self.alike(NAND)[0]
