"""Guards a user's files against a mistyped output name."""

import re
from collections.abc import Sequence
from pathlib import Path

from pqcore.errors import PqcoreError

RISCV_PROGRAM = rb"(?s)\x7fELF\x01.{11}\x02\x00\xf3\x00"
WAVEFORMS = rb"\$(timescale|comment)"


def check_output(path: Path | None, opening: bytes, *, within: int = 256) -> None:
    """An output may replace only an earlier one of its kind, whose start matches `opening`."""
    if path is None:
        return
    if path.is_dir() or not path.parent.is_dir():
        raise PqcoreError(f"cannot write {path}. Name a file in a folder that exists.")
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(within)
        if start and not re.match(opening, start):
            raise PqcoreError(
                f"{path} exists and is another kind of file. Choose another name, or delete it."
            )


def copy_into(folder: Path, files: Sequence[Path]) -> None:
    """It copies nothing if that would change a file which is there."""
    contents = {folder / path.name: path.read_bytes() for path in files}
    there = {path: text for path, text in contents.items() if path.exists()}
    if changed := [path.name for path, text in there.items() if path.read_bytes() != text]:
        raise PqcoreError(
            f"{folder} already has a different {', '.join(changed)}. Nothing was copied; "
            "choose another folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in contents.items():
        path.write_bytes(text)


def check_distinct(*paths: Path | None) -> None:
    seen = set()
    for path in filter(None, paths):
        if path.resolve() in seen:
            raise PqcoreError(f"two outputs both name {path}. Give each its own file.")
        seen.add(path.resolve())
