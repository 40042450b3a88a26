"""Guards a user's files against a mistyped output name."""

import re
from pathlib import Path

from pqcore.errors import PqcoreError

RISCV_PROGRAM = rb"(?s)\x7fELF\x01.{11}\x02\x00\xf3\x00"
WAVEFORMS = rb"\$(timescale|comment)"


def check_output(path: Path | None, opening: bytes) -> None:
    """An output may replace only an earlier one of its kind, whose start matches `opening`."""
    if path is None:
        return
    if path.is_dir() or not path.parent.is_dir():
        raise PqcoreError(f"cannot write {path}. Name a file in a folder that exists.")
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(256)
        if start and not re.match(opening, start):
            raise PqcoreError(
                f"{path} exists and is another kind of file. Choose another name, or delete it."
            )


def check_distinct(*paths: Path | None) -> None:
    seen = set()
    for path in filter(None, paths):
        if path.resolve() in seen:
            raise PqcoreError(f"two outputs both name {path}. Give each its own file.")
        seen.add(path.resolve())
