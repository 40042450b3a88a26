"""The source text around the instructions of a trace."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from pqcore.memory_map import MIB
from pqcore.toolchain.elf import Image
from pqcore.toolchain.languages import CXX_SUFFIXES
from pqcore.toolchain.source_lines import SourcePlace

# A program's debugging information can name any file, and a page gets passed on. So only these.
_SUFFIXES = (".c", ".h", ".hh", ".hpp", ".s", ".inc", *CXX_SUFFIXES)
_LARGEST_FILE = 16 * MIB
_LONGEST_LINE = 300
_AROUND = 3  # lines on each side


def places(image: Image, addresses: Iterable[int]) -> dict[int, SourcePlace]:
    """As in `--log`, an intrinsic's place is the line that called it."""
    own = {pc: place for pc in sorted(addresses) if (place := image.source_place(pc))}
    # The caller's line names no folder, so its file is found among those of the same function.
    paths = {(image.function_at(pc), path.name): path for pc, (path, _) in own.items()}
    found, located = {}, cache(_located)
    for pc, place in own.items():
        name, _, line = (image.source_line(pc) or "").rpartition(":")
        if name != place.path.name:
            place = SourcePlace(paths.get((image.function_at(pc), name), Path(name)), int(line))
        found[pc] = SourcePlace(located(place.path), place.line)
    return found


def _located(path: Path) -> Path:
    """Where a file is, which is not always where the compiler says."""
    if path.parent.suffix == ".partial":  # the cache renamed the folder once it was complete
        return path.parent.with_suffix("") / path.name
    return path


def excerpts(wanted: Iterable[SourcePlace]) -> dict[Path, dict[str, Any]]:
    """Each file's name, and its lines near these places by number. A lost file has no lines."""
    numbers: dict[Path, set[int]] = {}
    for path, line in wanted:
        numbers.setdefault(path, set()).update(range(line - _AROUND, line + _AROUND + 1))
    return {
        path: {
            "name": path.name,
            "lines": {n: x[:_LONGEST_LINE] for n, x in enumerate(_lines(path), 1) if n in near},
        }
        for path, near in numbers.items()
    }


def _lines(path: Path) -> list[str]:
    try:
        is_source = path.suffix.lower() in _SUFFIXES and path.is_file()
        if not is_source or path.stat().st_size > _LARGEST_FILE:
            return []
        return path.read_text(encoding="utf-8-sig", errors="replace").removesuffix("\n").split("\n")
    except OSError:
        return []
