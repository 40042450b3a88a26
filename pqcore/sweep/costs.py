"""Which figures of a row are its area and its time, and the Pareto front of the two."""

from collections.abc import Sequence
from typing import Any, NamedTuple

Row = dict[str, Any]  # its keys are in docs/sweep.md


class Costs(NamedTuple):
    area: str = "luts"  # or "gate_equivalents"
    time: str = "microseconds"  # or "cycles", where nothing gives a clock

    def are_known(self, row: Row) -> bool:
        return bool(row[self.area] and row[self.time])

    def of(self, row: Row) -> tuple[float, float]:
        return row[self.area], row[self.time]


ON_AN_FPGA = Costs()


def mark_front(rows: Sequence[Row], costs: Costs = ON_AN_FPGA) -> None:
    """A row is on it unless another is no larger and no slower, and better in one of the two."""
    known = [(*costs.of(row), row) for row in rows if costs.are_known(row)]
    for area, time, row in known:
        row["pareto"] = not any(
            a <= area and t <= time and (a, t) != (area, time) for a, t, _ in known
        )
