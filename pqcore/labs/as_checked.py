"""A row's record of the marks that pqcore wrote, by which a lecturer's own marks are found."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

_CHANGED = " (changed)"
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
_ENTRY = re.compile(rf"(.+?): ({_NUMBER}) of ({_NUMBER})({re.escape(_CHANGED)})?(?: \| |$)")


class Given(NamedTuple):
    marks: float
    out_of: float
    is_changed: bool = False  # the cell is the lecturer's, even where the two now agree

    def was_changed_to(self, cell: str) -> bool:
        return bool(cell) and (self.is_changed or not same(cell, self.marks))


Record = dict[str, Given]  # by column


def parse(cell: str) -> Record:
    return {
        column: Given(float(marks), float(out_of), bool(changed))
        for column, marks, out_of, changed in _ENTRY.findall(cell)
    }


def text(record: Record) -> str:
    return " | ".join(
        f"{column}: {each.marks:g} of {each.out_of:g}{_CHANGED * each.is_changed}"
        for column, each in record.items()
    )


def number(cell: str) -> float | str:
    """Or what a lecturer wrote in its place, such as "excused"."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return cell


def is_word(cell: str) -> bool:
    return bool(cell) and isinstance(number(cell), str)


def same(cell: str, marks: float) -> bool:
    """As far as a cell's six digits tell."""
    value = number(cell)
    return isinstance(value, float) and math.isclose(value, marks, rel_tol=1e-4)


def total(cells: Iterable[str]) -> float:
    """A word counts as nothing, as it does in Excel's SUM."""
    return math.fsum(each for each in map(number, cells) if isinstance(each, float))
