"""Marks for the terminal, as JSON and for a spreadsheet."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from textwrap import indent
from typing import Any

from pqcore.labs.marking import Marked
from pqcore.spreadsheet import write_csv

FORMAT = 1
CSV_OPENING = "folder,lab,passed,marks,"


def lines(marked: Marked) -> Iterator[str]:
    total = (
        f"{marked.lab}, {marked.marks:g} of {marked.out_of:g} marks" if marked.lab else "no marks"
    )
    yield f"{marked.folder}: {total}"
    if marked.error:
        yield f"  {marked.error}"
        return
    for each in marked.checks:
        yield f"  {'pass' if each.passed else 'FAIL'}  {each.marks:g}/{each.out_of:g}  {each.name}"
        if each.hint:
            yield indent(each.hint, " " * 13)


def _summary(marked: Marked) -> dict[str, Any]:
    return {"folder": str(marked.folder)} | {
        key: getattr(marked, key) for key in ("lab", "passed", "marks", "out_of")
    }


def document(submissions: Sequence[Marked], seed: int) -> dict[str, Any]:
    rows = [
        _summary(each) | {"error": each.error, "checks": list(map(asdict, each.checks))}
        for each in submissions
    ]
    return {"format": FORMAT, "seed": seed, "rows": rows}


def save_csv(path: Path, submissions: Sequence[Marked], seed: int) -> None:
    """A row for each folder, and a column for each check."""
    names = list(dict.fromkeys(check.name for each in submissions for check in each.checks))
    rows: list[list[object]] = [[*_summary(submissions[0]), "seed", *names, "hints"]]
    for each in submissions:
        marks = {check.name: check.marks for check in each.checks}
        failures = (f"{x.name}: {' '.join(x.hint.split())}" for x in each.checks if not x.passed)
        hints = each.error or " | ".join(failures)
        rows.append([*_summary(each).values(), seed, *map(marks.get, names), hints])
    write_csv(path, rows)
