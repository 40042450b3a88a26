"""A student's folder: which lab it holds, and the copy of it that is checked."""

import shutil
from pathlib import Path

from pqcore.errors import PqcoreError
from pqcore.labs.catalogue import Lab, shipped
from pqcore.memory_map import MIB

MAX_BYTES = 16 * MIB  # of all the files that are copied
_SOURCES = (".py", ".c", ".h", ".s", ".inc", ".toml")


def lab_in(folder: Path) -> Lab:
    names = {path.name.lower() for path in _files(folder)}
    labs = {lab.checks.handed_in[0]: lab for lab in shipped().values()}
    found = [lab for name, lab in labs.items() if name.lower() in names]
    if not found:
        raise PqcoreError(
            f"{folder} holds no lab: it has none of {', '.join(labs)}. Name the folder that has "
            "the files, as made by `pqcore lab new`."
        )
    if len(found) > 1:
        names = " and ".join(lab.name for lab in found)
        raise PqcoreError(f"{folder} has the files of {names}. Choose one with --lab.")
    return found[0]


def copy(folder: Path, lab: Lab, scratch: Path) -> None:
    """The student's sources, with the lab's own copy of each file that is not to be handed in."""
    handed_in = {name.lower(): name for name in lab.checks.handed_in}
    fixed = {path.name.lower(): path for path in lab.files if path.name.lower() not in handed_in}
    sources: dict[str, Path] = {}
    for path in _files(folder):
        key = path.name.lower()
        if key in handed_in or (path.suffix.lower() in _SOURCES and key not in fixed):
            other = sources.setdefault(handed_in.get(key, path.name), path)
            if other != path:
                raise PqcoreError(f"{folder} has both {other.name} and {path.name}. Keep one.")
    if sum(path.stat().st_size for path in sources.values()) > MAX_BYTES:
        raise PqcoreError(
            f"the sources in {folder} are larger than {MAX_BYTES // MIB} MiB. Remove those that "
            "the lab does not need."
        )
    for name, path in (sources | {path.name: path for path in fixed.values()}).items():
        shutil.copyfile(path, scratch / name)


def _files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise PqcoreError(f"{folder} is not a folder. Give one for each student.")
    return sorted(filter(Path.is_file, folder.iterdir()))
