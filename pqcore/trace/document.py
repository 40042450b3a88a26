"""A trace as plain data, which `--json` prints and the three views draw."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

from pqcore.config import Config
from pqcore.isa.disassemble import disassemble
from pqcore.sim.log import effects
from pqcore.toolchain.elf import Image
from pqcore.trace.row import Row

Entry = dict[str, Any]  # its keys are in docs/trace.md


def entries(rows: Sequence[Row], image: Image, config: Config) -> list[Entry]:
    """One row names another by its index, or by None if that one is outside the trace."""
    index: dict[Row | None, int] = {row: n for n, row in enumerate(rows)}

    @cache
    def described(pc: int, word: int) -> Entry:
        return {
            "pc": pc,
            "instruction": disassemble(word, config.instructions, pc=pc),
            "function": image.function_at(pc),
            "line": image.source_line(pc),
        }

    def flush(row: Row) -> Entry:
        cause = row.flushed_by
        while cause and not cause.record:  # the younger of a pair, whose older one trapped
            cause = cause.flushed_by
        reason = next(iter(cause.bubbles if cause else ()), "jump")
        return {"reason": reason, "cause": index.get(cause)}

    return [
        described(row.pc, row.word)
        | {
            "cycle": row.record.cycle if row.record else None,
            "stages": row.spans(),
            "effects": effects(row.record, row.instruction) if row.record else "",
            "beside": index.get(row.beside),
            "stalls": [
                {"reason": x.reason, "start": x.start, "cycles": x.cycles}
                | {"cause": index.get(x.cause)}
                for x in row.stalls
            ],
            "bubbles": row.bubbles,
            "flushed": None if row.record else flush(row),
        }
        for row in rows
    ]


def spent_on(trace: Sequence[Entry]) -> dict[str, int]:
    """The cycles by reason, as `run --stalls` gives them."""
    issued, lost = Counter[str](), Counter[str]()
    for n, entry in enumerate(trace):
        beside = entry["beside"]
        if not entry["flushed"] and (beside is None or beside > n):
            is_pair = beside is not None and not trace[beside]["flushed"]
            issued["a pair" if is_pair else "one instruction"] += 1
        for stall in entry["stalls"]:
            lost[stall["reason"]] += stall["cycles"]
        lost.update(entry["bubbles"])
    return dict(sorted(issued.items(), reverse=True) + lost.most_common())


def start_of(entry: Entry) -> int:
    return entry["stages"][0][1]


def end_of(entry: Entry) -> int:
    """The cycle after its last."""
    _, start, cycles = entry["stages"][-1]
    return start + cycles
