"""The files of a user's benchmark: its sources, and all that they include."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from pqcore.errors import PqcoreError, unknown
from pqcore.toolchain.flags import Flags
from pqcore.toolchain.languages import CXX_SUFFIXES, KINDS

CURE = 'Include <pqcore.h>, and have main run PQ_BENCH("name", expression) for each row.'

_BUILT = (".o", ".a")
_SOURCES = (".c", ".s", *CXX_SUFFIXES, *_BUILT)
_NAMED = re.compile(rb'(?:include|incbin|embed|define\s+\w+)[\s(\\]*["<]([^">\n]+?)\\?[">]')
_INCLUDES_BY_MACRO = re.compile(rb'#\s*include\s*[^\s"<]')


def check_suite(name: str, built_in: Iterable[str]) -> None:
    """A suite that is not built in must look like a file."""
    if not Path(name).suffix and not Path(name).exists():
        raise PqcoreError(f"{unknown('suite', name, built_in)} Or give a .c file of your own.")


def full_path(path: Path) -> Path:
    """Links are not followed, since the compiler looks for headers beside the link."""
    return Path(os.path.normpath(path.absolute()))


def read_benchmark(sources: Sequence[Path], flags: Flags) -> dict[Path, bytes]:
    """By full path. It ignores #if, so that the answer holds for every config."""
    for path in sources:
        if not path.exists():
            raise PqcoreError(f"{path} does not exist. Check its name and its folder.")
        if not path.is_file() or path.suffix.lower() not in _SOURCES:
            raise PqcoreError(f"{path} is none of the {KINDS}. Give the benchmark's sources.")
    everywhere = {*(full_path(each).parent for each in sources), *map(full_path, flags.includes)}
    # As in -DCONFIG_FILE="config.h".
    quoted = re.findall(r'["<]([^">]+)[">]', str(flags))
    pending = [*sources, *(folder / name for folder in everywhere for name in quoted)]
    found: dict[Path, bytes] = {}
    while pending:
        path = full_path(pending.pop())
        # Unlike Path.is_file, this takes a text that is too long for a name.
        if path in found or not os.path.isfile(path):  # noqa: PTH113
            continue
        text = found[path] = path.read_bytes()
        for folder in () if path.suffix.lower() in _BUILT else {path.parent, *everywhere}:
            pending += [folder / name.decode(errors="replace") for name in _NAMED.findall(text)]
            if _INCLUDES_BY_MACRO.search(text):  # which could spell the name of any header
                pending += folder.rglob("*.[hH]")
    if not any(re.search(b"PQ_BENCH|pq_bench_report", text) for text in found.values()):
        raise PqcoreError(f"{sources[0]} has no PQ_BENCH, so there is nothing to measure. {CURE}")
    return found
