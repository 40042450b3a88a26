"""Which line of which file each instruction was compiled from."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from elftools.dwarf.compileunit import CompileUnit
from elftools.dwarf.dwarfinfo import DWARFInfo

# Clang spells an accented letter in an assembly file's path as the octal escapes of its UTF-8.
_ESCAPED_LETTER = re.compile(rb"\\3[0-7]{2}(\\2[0-7]{2})+")


class SourcePlace(NamedTuple):
    path: Path
    line: int  # Clang gives 0 to code that belongs to no one line


def line_rows(dwarf: DWARFInfo) -> Iterator[tuple[int, SourcePlace | None]]:
    """Each address at which the place changes. It is None where a stretch of code ends."""
    for unit in dwarf.iter_CUs():
        if program := dwarf.line_program_for_CU(unit):
            paths = source_paths(unit, program)
            for state in (entry.state for entry in program.get_entries() if entry.state):
                place = SourcePlace(paths[state.file], state.line)
                yield state.address, None if state.end_sequence else place


def source_paths(unit: CompileUnit, program: Any) -> dict[int, Path]:
    """By number. Before DWARF 5, files count from 1, and folder 0 is not listed."""
    first = 0 if program["version"] >= 5 else 1
    folders = dict(enumerate(program["include_directory"], first))
    compiled_in = unit.get_top_DIE().attributes.get("DW_AT_comp_dir")
    root = compiled_in.value if compiled_in else b""

    def path_of(file: Any) -> Path:
        parts = root, folders.get(file.dir_index, b""), file.name
        return Path(
            *(_ESCAPED_LETTER.sub(_unescaped, each).decode(errors="replace") for each in parts)
        )

    return dict(enumerate(map(path_of, program["file_entry"]), first))


def _unescaped(letter: re.Match[bytes]) -> bytes:
    return bytes(int(each, 8) for each in letter[0].split(b"\\")[1:])
