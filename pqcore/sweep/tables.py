"""A sweep's rows for the terminal, for LaTeX and for a spreadsheet."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rich.table import Table

from pqcore.bench.report import empty_table
from pqcore.spreadsheet import write_csv
from pqcore.sweep.costs import ON_AN_FPGA, Costs, Row

CSV_OPENING = "config,board,suite,"
LATEX_OPENING = "% pqcore sweep"

_FIGURES = {  # by key: the heading and the format
    "cycles": ("cycles", ","),
    "toggles": ("toggles", ","),
    "gate_equivalents": ("GE", ","),
    "area_um2": ("um^2", ",.0f"),
    "memory_bits": ("memory bits", ","),
    "luts": ("LUTs", ","),
    "dsps": ("DSPs", ","),
    "brams": ("RAMs", ","),
    "fmax_mhz": ("MHz", ".1f"),
    "range": ("range", ""),
    "microseconds": ("us", ",.1f"),
}
_LATEX_HEADINGS = {"us": r"$\mu$s", "um^2": r"$\mu$m$^2$"}
_LATEX_NAMES = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum"}
_LATEX_NAMES |= {"<": "less", ">": "greater", "|": "bar"}


class _Column(NamedTuple):
    heading: str
    cells: list[str]
    is_figure: bool = False


def _columns(rows: Sequence[Row], costs: Costs) -> list[_Column]:
    """Without those that are empty."""
    rows = [row | {"range": _range(row)} for row in rows]
    operations = {(row["suite"], row["label"]) for row in rows}
    labels_repeat = len({label for _, label in operations}) < len(operations)
    columns = [
        _Column("operation", [row["label"] for row in rows]),
        _Column("suite", [row["suite"] if labels_repeat else "" for row in rows]),
        _Column("config", [row["config"] for row in rows]),
        *(_Column(key, [row["values"][key] for row in rows]) for key in rows[0]["values"]),
        _Column("board", [row["board"] or "" for row in rows]),
    ]
    product = " x ".join(_FIGURES[key][0] for key in costs)
    for key, (heading, form) in (_FIGURES | {"area_time": (product, ",")}).items():
        cells = ["" if row.get(key) is None else format(row[key], form) for row in rows]
        columns.append(_Column(heading, cells, is_figure=True))
    columns.append(_Column("Pareto", ["*" if row["pareto"] else "" for row in rows]))
    reasons = _reasons(rows)
    columns.append(_Column("failed", [reasons.get(row["error"], "") for row in rows]))
    return [column for column in columns if any(column.cells)]


def _range(row: Row) -> str | None:
    has_range = len(row["fmax_by_seed"]) > 1
    return f"{row['fmax_min_mhz']:.1f} to {row['fmax_max_mhz']:.1f}" if has_range else None


def _reasons(rows: Sequence[Row]) -> dict[str, str]:
    """Each is too long for a cell, so it gets a number."""
    errors = dict.fromkeys(row["error"] for row in rows if row["error"])
    return {error: f"({n})" for n, error in enumerate(errors, start=1)}


def footnotes(rows: Sequence[Row]) -> list[str]:
    return [f"{mark} {error}" for error, mark in _reasons(rows).items()]


def table(rows: Sequence[Row], costs: Costs = ON_AN_FPGA) -> Table:
    columns = _columns(rows, costs)
    made = empty_table(columns[0].heading)
    for column in columns[1:]:
        made.add_column(column.heading, justify="right" if column.is_figure else "left")
    for cells in zip(*(column.cells for column in columns), strict=True):
        made.add_row(*cells)
    return made


def latex(rows: Sequence[Row], notes: Sequence[str], costs: Costs = ON_AN_FPGA) -> str:
    """A tabular that needs no package. The notes, for a caption, are comments."""
    columns = _columns(rows, costs)
    headings = [_latex_heading(each.heading) for each in columns]
    lines = [LATEX_OPENING, *(f"% {' '.join(note.split())}" for note in notes)]
    lines.append(rf"\begin{{tabular}}{{{''.join('lr'[each.is_figure] for each in columns)}}}")
    lines += [r"\hline", rf"{' & '.join(headings)} \\"]
    for n, cells in enumerate(zip(*(column.cells for column in columns), strict=True)):
        if n == 0 or rows[n]["label"] != rows[n - 1]["label"]:
            lines.append(r"\hline")
        lines.append(rf"{' & '.join(map(_escaped, cells))} \\")
    lines.append(r"\hline")
    lines += [
        rf"\multicolumn{{{len(columns)}}}{{p{{0.9\linewidth}}}}{{{_escaped(note)}}} \\"
        for note in footnotes(rows)
    ]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _latex_heading(heading: str) -> str:
    return r" $\times$ ".join(_LATEX_HEADINGS.get(x) or _escaped(x) for x in heading.split(" x "))


def _escaped(text: str) -> str:
    def command(found: re.Match[str]) -> str:
        name = _LATEX_NAMES.get(found[0])
        return rf"\text{name}{{}}" if name else f"\\{found[0]}"

    text = re.sub(r"[\\~^<>|&%$#_{}]", command, " ".join(text.split()))
    # The \\ that ends the row above would take a [ or a * as its own option.
    return f"{{}}{text}" if text.startswith(("[", "*")) else text


def save_csv(path: Path, rows: Sequence[Row]) -> None:
    """A column for each swept key, and one for the number of seeds that were routed."""
    first = CSV_OPENING.rstrip(",").split(",")
    flat = [
        {key: row[key] for key in first}
        | row["values"]
        | {key: value for key, value in row.items() if not isinstance(value, dict)}
        | {"seeds": len(row["fmax_by_seed"])}
        for row in rows
    ]
    write_csv(path, [list(flat[0]), *(list(row.values()) for row in flat)])
