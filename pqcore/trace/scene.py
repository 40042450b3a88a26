"""What the page draws, as compact data. viewer/model.js reads it.

A long trace repeats a few instructions and a few ways through the pipeline. So each of those is
listed once, and a row holds their numbers.
"""

from collections.abc import Hashable, Sequence
from typing import Any

from pqcore import timing
from pqcore.config import Config
from pqcore.isa.disassemble import disassemble, identify
from pqcore.isa.fields import REGISTER_NAMES, registers_in
from pqcore.isa.instruction import Instruction
from pqcore.isa.rv32i import Kind, kind_of
from pqcore.toolchain.elf import Image
from pqcore.trace import sources
from pqcore.trace.document import Entry
from pqcore.trace.recorder import Surroundings
from pqcore.trace.row import STAGES, Row

_COLUMNS = ("instruction", "course", "delay", "path", "results", "effects")


class _Numbering(dict[Any, int]):
    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]


def scene(
    trace: Sequence[Entry], around: Surroundings, image: Image, config: Config
) -> dict[str, Any]:
    index: dict[Row | None, int] = {row: n for n, row in enumerate(around.rows)}
    words, courses, paths = _Numbering(), _Numbering(), _Numbering()
    table, previous = [], 0
    for n, row in enumerate(around.rows):
        entry = trace[n - around.first] if 0 <= n - around.first < len(trace) else None
        table.append(
            (
                words[row.pc, row.word],
                courses[_course(row, entry, index, around)],
                row.start - previous,
                paths[around.paths.get(row, ())],
                [value for _, value in row.record.written] if row.record else [],
                entry["effects"] if entry else "",
            )
        )
        previous = row.start

    places = sources.places(image, {pc for pc, _ in words})
    files = sources.excerpts(places.values())
    file_numbers = {path: n for n, path in enumerate(files)}

    def described(pc: int, word: int) -> dict[str, Any]:
        instruction, place = identify(word, config.instructions), places.get(pc)
        return {
            "pc": pc,
            "text": disassemble(word, config.instructions, pc=pc),
            "label": image.function_at(pc),
            "source": place and (file_numbers[place.path], place.line),
            "reads": registers_in(word, instruction.reads if instruction else ()),
            "writes": registers_in(word, instruction.writes if instruction else ()),
            "latency": _latency(instruction, config) if instruction else 1,
        }

    return {
        "columns": dict(zip(_COLUMNS, zip(*table, strict=True), strict=True)),
        "first": around.first,
        "count": len(trace),
        "instructions": [described(*each) for each in words],
        "courses": list(courses),
        "paths": list(paths),
        "files": list(files.values()),
        "registers": around.registers,
        "registerNames": REGISTER_NAMES,
        "frozen": around.frozen,
        "stages": STAGES,
        "slots": timing.writeback_depth(config.all_extensions),
        "paired": config.paired,
    }


def _course(
    row: Row, entry: Entry | None, index: dict[Row | None, int], around: Surroundings
) -> Hashable:
    """Its way through the pipeline. Cycles count from its first, and other rows from itself."""

    def offset(other: Row | None) -> int | None:
        return index[other] - index[row] if other in index else None

    start, flush = row.start, None
    if entry and entry["flushed"]:
        cause = entry["flushed"]["cause"]
        flush = (
            entry["flushed"]["reason"],
            None if cause is None else around.first + cause - index[row],
        )
    elif not row.record and row.end is not None:
        flush = "", None
    return (
        tuple((name, at - start, n) for name, at, n in row.spans(around.end) if n > 0),
        tuple((x.reason, x.start - start, x.cycles, offset(x.cause)) for x in row.stalls),
        tuple(row.bubbles.items()),
        flush,
        offset(row.beside),
        row.record.cycle - start if row.record else None,
        bool(row.record and row.record.trap),
    )


def _latency(instruction: Instruction, config: Config) -> int:
    """Its result is ready in slot `latency` - 1, as pipeline/writeback.py has it."""
    if unit := config.owners.get(instruction.mnemonic):
        return unit.latency if unit.pipelined else timing.COMMIT_LATENCY
    return timing.COMMIT_LATENCY if kind_of(instruction) in (Kind.LOAD, Kind.CSR) else 1
