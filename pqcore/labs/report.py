"""Marks for the terminal, and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from textwrap import indent
from typing import Any

from pqcore.labs.marking import Marked
from pqcore.labs.tree import legible

FORMAT = 1
_SUMMARY = ("lab", "passed", "marks", "out_of", "error", "notes")


def lines(marked: Marked) -> Iterator[str]:
    total = (
        f"{marked.lab}, {marked.marks:g} of {marked.out_of:g} marks" if marked.lab else "no marks"
    )
    yield f"{legible(str(marked.folder))}: {total}"
    yield from (f"  Note: {note}" for note in marked.notes)
    if marked.error:
        yield f"  Not marked: {marked.error}"
        return
    for each in marked.checks:
        yield f"  {'pass' if each.passed else 'FAIL'}  {each.marks:g}/{each.out_of:g}  {each.name}"
        if each.hint:
            yield indent(each.hint, " " * 13)


def closing(submissions: Sequence[Marked], seed: int) -> Iterator[str]:
    """What a marker must not miss in the report on a whole class."""
    passed = sum(each.passed for each in submissions)
    yield f"{passed} of {len(submissions)} passed. --seed {seed} gives the same inputs again."
    if len(submissions) > 1:
        for heading, students in (
            ("Not marked", [each.student for each in submissions if each.error]),
            ("See the notes on", [each.student for each in submissions if each.notes]),
        ):
            if students:
                yield f"{heading}: {', '.join(each.name or each.id for each in students)}."


def document(submissions: Sequence[Marked], seed: int) -> dict[str, Any]:
    rows = [
        {"folder": str(each.folder), **asdict(each.student)}
        | {key: getattr(each, key) for key in _SUMMARY}
        | {"checks": list(map(asdict, each.checks))}
        for each in submissions
    ]
    return {"format": FORMAT, "seed": seed, "rows": rows}
