"""A trace for the terminal: short blocks, each with instructions down and cycles across."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from pqcore.trace.document import Entry, end_of
from pqcore.trace.row import STAGES

_HELD, _FLUSHED, _LEFT_OUT = ".", "#", "~"
_BLOCK = 16  # instructions
_LONGEST_WAIT = 5  # that is drawn whole


def legend(trace: Sequence[Entry]) -> str:
    used = {name for entry in trace for name, _, _ in entry["stages"]}
    stages = ", ".join(f"{name} {meaning}" for name, meaning in STAGES.items() if name in used)
    marks = f"{_HELD} held, {_LEFT_OUT} held for long, {_FLUSHED} flushed"
    return f"A column is a cycle: {stages};\n{marks}. The number is the cycle of the commit."


def lines(trace: Sequence[Entry]) -> Iterator[str]:
    width = max(len(entry["instruction"]) for entry in trace)
    for block in _blocks(trace):
        columns = _columns(block)
        name = block[0]["function"] or "(no symbol)"
        yield f"{name if name.isprintable() else ascii(name)}:"
        for entry in block:
            cycle = "" if entry["cycle"] is None else entry["cycle"]
            left = f"{cycle:>8}  {entry['pc']:08x}  {entry['instruction']:{width}}"
            yield f"{left}  {_diagram(entry, columns)}  {_notes(entry, trace)}".rstrip()
        yield ""


def _blocks(trace: Sequence[Entry]) -> Iterator[list[Entry]]:
    """An instruction stays with its partner, and with those that it flushed."""
    block: list[Entry] = []
    for n, entry in enumerate(trace):
        may_begin = block and not entry["flushed"] and entry["beside"] != n - 1
        if may_begin and (len(block) >= _BLOCK or entry["function"] != block[0]["function"]):
            yield block
            block = []
        block.append(entry)
    yield block


def _columns(block: Sequence[Entry]) -> list[int | None]:
    """The cycle of each. None stands for the middle of a long wait."""
    starts = {start for entry in block for _, start, _ in entry["stages"]}
    changes = sorted(starts | set(map(end_of, block)))
    columns: list[int | None] = []
    for first, following in pairwise(changes):
        is_long = following - first > _LONGEST_WAIT
        columns += [first, first + 1, None, following - 1] if is_long else range(first, following)
    return [*columns, changes[-1]]


def _diagram(entry: Entry, columns: Sequence[int | None]) -> str:
    marks = {start: name for name, start, _ in entry["stages"]}
    first, end, drawn = min(marks), end_of(entry), " "
    if entry["flushed"]:
        marks[end] = _FLUSHED
    for cycle in columns:
        if cycle is None:
            drawn += _LEFT_OUT if drawn[-1] == _HELD else " "
        else:
            drawn += marks.get(cycle, _HELD if first <= cycle < end else " ")
    return drawn[1:]


def _notes(entry: Entry, trace: Sequence[Entry]) -> str:
    if entry["flushed"]:
        return f"flushed: {entry['flushed']['reason']}"
    notes = [] if entry["beside"] is None else ["pair"]
    for stall in entry["stalls"]:
        origin = "" if stall["cause"] is None else f" ({trace[stall['cause']]['instruction']})"
        notes.append(f"+{stall['cycles']} {stall['reason']}{origin}")
    notes += [f"+{cycles} {reason}" for reason, cycles in entry["bubbles"].items()]
    return ", ".join(notes)
