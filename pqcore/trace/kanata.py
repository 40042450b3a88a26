"""A trace as a Kanata log, version 4, for the Konata viewer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

from pqcore.trace.document import Entry, end_of, start_of

OPENING = "Kanata\t0004"

_STAGE_LANE, _STALL_LANE = 0, 1
_LABEL, _HOVER = 0, 1
_RETIRED, _FLUSHED = 0, 1
_WAKES = 0


def lines(trace: Sequence[Entry]) -> Iterator[str]:
    """Time in the log only goes forwards, so commands are sorted by their cycle."""
    commands: dict[int, list[str]] = defaultdict(list)
    retirements = count()
    for n, entry in enumerate(trace):
        retirement = 0 if entry["flushed"] else next(retirements)
        for cycle, *fields in _commands(n, entry, retirement):
            commands[cycle].append("\t".join(map(str, fields)))
    now = min(commands)
    yield from (OPENING, f"C=\t{now}")
    for cycle in sorted(commands):
        if cycle > now:
            yield f"C\t{cycle - now}"
        now = cycle
        yield from commands[cycle]


def _commands(n: int, entry: Entry, retirement: int) -> Iterator[tuple[int, *tuple[object, ...]]]:
    start, flushed = start_of(entry), entry["flushed"]
    notes = [entry["function"], entry["line"], entry["effects"]]
    if entry["beside"] is not None:
        notes.append("paired")
    notes += [f"+{stall['cycles']} {stall['reason']}" for stall in entry["stalls"]]
    notes += [f"flushed: {flushed['reason']}"] if flushed else []
    yield start, "I", n, n, 0
    yield start, "L", n, _LABEL, f"{entry['pc']:08x}: {entry['instruction']}"
    yield start, "L", n, _HOVER, " ".join("; ".join(filter(None, notes)).split())  # no tab in it
    for name, first, cycles in entry["stages"]:
        yield first, "S", n, _STAGE_LANE, name
        yield first + cycles, "E", n, _STAGE_LANE, name
    for stall in entry["stalls"]:
        yield stall["start"], "S", n, _STALL_LANE, "stl"
        yield stall["start"] + stall["cycles"], "E", n, _STALL_LANE, "stl"
        if stall["cause"] is not None:
            yield stall["start"], "W", n, stall["cause"], _WAKES
    yield end_of(entry), "R", n, retirement, _FLUSHED if flushed else _RETIRED
