"""Areas as tables for the terminal, as CSV and as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from rich import box
from rich.table import Table

from pqcore.area.cells import Library
from pqcore.area.measure import Area, Row
from pqcore.area.parts import as_on_a_chip
from pqcore.config import Config
from pqcore.spreadsheet import write_csv
from pqcore.toolchain import yowasp
from pqcore.toolchain.versions import tool_versions

FORMAT = 1
SOURCE = "synthesis"
CSV_OPENING = "config,name,kind,gate_equivalents,"

_FIGURES = {
    "gate_equivalents": "gate equivalents",
    "area_um2": "um^2",
    "flip_flops": "flip-flops",
    "memory_bits": "memory bits",
}
_MEMORY_FIGURES = ("words", "width", "bits", "read_ports", "write_ports")


def unit_of_area(library: Library) -> str:
    """A sentence that says what a gate equivalent is."""
    if not library.is_real:
        return "A gate equivalent is four transistors: a two-input NAND gate of static CMOS."
    nand = library.nand
    return f"A gate equivalent is {nand.area:g} um^2: the gate {nand.name} of {library.name}."


@dataclass(frozen=True)
class Report:
    areas: Sequence[tuple[Config, Area]]
    library: Library

    def rows(self) -> list[Row]:
        return [
            {"config": config.name} | row | {"source": SOURCE}
            for config, area in self.areas
            for row in area.rows
        ]

    def memories(self) -> list[Row]:
        return [{"config": config.name} | x for config, area in self.areas for x in area.memories]

    def document(self) -> dict[str, Any]:
        library = self.library
        nand_um2 = library.nand.area if library.is_real else None
        return {
            "format": FORMAT,
            "rows": self.rows(),
            "memories": self.memories(),
            "longest_paths": {x.name: area.longest_path for x, area in self.areas if nand_um2},
            "library": {"name": library.name, "nand": library.nand.name, "nand_um2": nand_um2},
            "config": [as_on_a_chip(config).settings() for config, _ in self.areas],
            "tools": tool_versions() | {"yosys": yowasp.package_version("yosys")},
        }

    def save_csv(self, path: Path) -> None:
        rows = self.rows()
        write_csv(path, [list(rows[0]), *(list(row.values()) for row in rows)])

    def tables(self) -> list[Table]:
        """One for each config, and one of the memories if there are any."""
        tables = [_table(config, area) for config, area in self.areas]
        if memories := self.memories():
            tables.append(table := _empty(["memory", "config"], _MEMORY_FIGURES))
            for row in memories:
                figures = (f"{row[key]:,}" for key in _MEMORY_FIGURES)
                table.add_row(f"{row['unit']}.{row['name']}", row["config"], *figures)
        return tables

    def notes(self) -> list[str]:
        delays = [
            f"{config.name} has a delay of {delay:.2f} ns ({1000 / delay:,.0f} MHz), through "
            f"{', '.join(area.longest_path)}."
            for config, area in self.areas
            if (delay := area.total["delay_ns"])
        ]
        notes = [
            *delays,
            f"Measured: {SOURCE} of the core alone for least area, with no wires or clock tree.",
            unit_of_area(self.library),
            "Flip-flops are in the gate equivalents, and the register file is made of flip-flops.",
        ]
        if self.memories():
            notes.append("The units' memories are not in the gate equivalents.")
        return notes


def _empty(labels: Sequence[str], figures: Sequence[str]) -> Table:
    table = Table(*labels, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in figures:
        table.add_column(heading.replace("_", " "), justify="right")
    return table


def _table(config: Config, area: Area) -> Table:
    keys = [key for key in _FIGURES if area.total[key]]
    table = _empty([config.name], [*(_FIGURES[key] for key in keys), "share"])
    for _, rows in groupby(area.rows, lambda row: row["kind"]):
        for row in rows:
            share = row["gate_equivalents"] / area.total["gate_equivalents"]
            table.add_row(row["name"], *(f"{row[key]:,.0f}" for key in keys), f"{share:.1%}")
        table.add_section()
    return table
