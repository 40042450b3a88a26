"""A cell library, read from a liberty file and checked before Yosys sees any of it."""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from pqcore.area.cells import Cell, read_cell
from pqcore.area.functions import BUFFER, INVERTER, NAND
from pqcore.area.liberty import Group, LibertyError, parse
from pqcore.errors import PqcoreError
from pqcore.memory_map import MIB

MAX_BYTES = 256 * MIB

_NEEDED = {"two-input NAND gate": (2, NAND), "inverter": (1, INVERTER), "buffer": (1, BUFFER)}
_NANOSECONDS = {"1ns": 1, "100ps": 0.1, "10ps": 0.01, "1ps": 0.001}
# The groups that mapping needs, by the kind of group that holds them. Most of a file is power.
_KEPT = {
    "library": ("lu_table_template", "cell"),
    "cell": ("ff", "pin"),
    "pin": ("timing",),
    "timing": ("cell_rise", "cell_fall", "rise_transition", "fall_transition"),
}


@dataclass(frozen=True, eq=False)
class Library:
    name: str
    cells: dict[str, Cell] = field(repr=False)  # its plain gates and flip-flops
    text: str = field(repr=False)  # a liberty file of just those cells, for Yosys
    nanoseconds: float | None  # in its unit of time; None if its sizes and times are not real

    def smallest(self, inputs: int, logic: int) -> Cell | None:
        alike = (x for x in self.cells.values() if (len(x.loads), x.logic) == (inputs, logic))
        return min(alike, key=lambda cell: cell.area, default=None)

    @property
    def nand(self) -> Cell:
        """Its area is one gate equivalent."""
        cell = self.smallest(2, NAND)
        assert cell
        return cell

    @property
    def buffer(self) -> Cell:
        cell = self.smallest(1, BUFFER)
        assert cell
        return cell


def load_library(path: Path) -> Library:
    cure = "Give the whole .lib file of a standard-cell library, unpacked."
    if not path.is_file():
        raise PqcoreError(f"there is no file {path}. {cure}")
    if path.stat().st_size > MAX_BYTES:
        raise PqcoreError(f"{path} is over the limit of {MAX_BYTES // MIB} MiB. {cure}")
    content = path.read_bytes()
    try:
        return read_library(content.decode(json.detect_encoding(content), errors="replace"))
    except LibertyError as error:
        raise PqcoreError(f"{path} {error}. {cure}") from None


def read_library(text: str) -> Library:
    whole = parse(re.sub(r"\r\n?", "\n", text))
    templates = {each.name: each for each in whole.all("lu_table_template")}
    cells, groups = {}, {}
    for group in whole.all("cell"):
        try:
            if cell := read_cell(group, templates):
                cells[cell.name], groups[cell.name] = cell, group
        except ValueError as error:
            raise LibertyError(f"is damaged in the cell {group.name}: {error}") from None
    if (unit := whole.simple.get("time_unit", "1ns").lower()) not in _NANOSECONDS:
        raise LibertyError(f"has the time_unit {unit!r:.60}, not one of {', '.join(_NANOSECONDS)}")

    usable = replace(whole, name="cells", groups=[*templates.values(), *groups.values()])
    name = "".join(filter(str.isprintable, whole.name))
    library = Library(name, cells, _pruned(usable).text() + "\n", _NANOSECONDS[unit])
    lacking = [name for name, gate in _NEEDED.items() if not library.smallest(*gate)]
    if not any(cell.is_flip_flop for cell in cells.values()):
        lacking.append("rising-edge flip-flop")
    if lacking:
        raise LibertyError(
            f"lacks cells that a core needs: it has no {' and no '.join(lacking)} with an area and "
            "tables of delays"
        )
    return library


def _pruned(group: Group) -> Group:
    kept = (each for each in group.groups if each.kind in _KEPT.get(group.kind, ()))
    return replace(group, groups=[_pruned(each) for each in kept])
