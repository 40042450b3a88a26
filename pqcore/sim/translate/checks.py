"""A design's `Assert`s. A translated circuit holds their messages, and the values in those."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from pqcore.errors import PqcoreError
from pqcore.sim.translate.terms import Term

_FAILURES = {"assert": "Assertion violated", "assume": "Assumption violated"}


class Check(NamedTuple):
    fails: Term
    template: str  # JSON: the message in pieces, each a text or how to show the next value
    values: list[Term]


def template_of(cell: Any) -> str:
    file, line = cell.src_loc
    pieces: list[object] = [f"{file}:{line}: {_FAILURES[cell.kind]}"]
    if cell.format:
        pieces.append(": ")
        for chunk in cell.format.chunks:
            is_text = isinstance(chunk, str)
            pieces.append(chunk if is_text else [chunk.format_desc, len(chunk.value), chunk.signed])
    return json.dumps(pieces)


def failure(template: str, values: Iterable[int]) -> PqcoreError:
    text, remaining = "", iter(values)
    for piece in json.loads(template):
        text += piece if isinstance(piece, str) else _shown(next(remaining), *piece)
    return PqcoreError(text)


def _shown(value: int, style: str, width: int, is_signed: bool) -> str:
    if style.endswith("s"):
        characters = value.to_bytes(-(-width // 8), "little").replace(b"\0", b"")
        return format(characters.decode(errors="replace"), style)
    return format(value - (value >> width - 1 << width) if is_signed else value, style)
