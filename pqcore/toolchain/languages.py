"""How each kind of source is given to a compiler."""

import codecs
import json
import os
import re
from collections.abc import Collection
from pathlib import Path

from pqcore.errors import PqcoreError

CXX_SUFFIXES = (".cpp", ".cc", ".cxx")
KINDS = ".c, .cpp, .S, .o and .a files"

_CXX = ("-x", "c++", "-fno-exceptions", "-fno-rtti", "-nostdinc++")
_MACRO = re.compile(rb"^[ \t]*\.macro[ \t]+([\w.]+)", re.MULTILINE)
_END = re.compile(rb"^[ \t]*\.end\b", re.MULTILINE)  # the assembler reads no further
_STATEMENT = re.compile(rb"((?:[ \t]*[\w.$]+:)*[ \t]*)([\w.]+)(?=\s|$)")


def arguments_for(
    source: Path, folder: Path, *, unplaced: Collection[bytes] | None, ending: bytes
) -> list[str | Path]:
    """Assembly gets the extensions' macros unasked, and `ending`, in a copy in `folder`.

    For Clang, `unplaced` has the names of those macros.
    """
    name = source.absolute()  # so that a name that starts with - or @ is not an option
    text = source.read_bytes()
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in text[:2]:
        raise PqcoreError(not_utf8(source))
    if source.suffix.lower() == ".c":
        return ["-x", "c", name]
    if source.suffix.lower() in CXX_SUFFIXES:
        return [*_CXX, name]
    if source.suffix not in (".S", ".s"):
        raise PqcoreError(f"{source} is none of the {KINDS}. Headers are found by #include.")

    plain = text.removeprefix(codecs.BOM_UTF8)
    changed = plain if unplaced is None else _with_lines(plain, unplaced)
    if ending:
        changed = _END.split(changed)[0] + ending
    # No preprocessor for .s: it would read "# if" in a comment.
    if is_preprocessed := source.suffix == ".S":
        options = ["-include", "pqcore_isa.inc", "-x", "assembler-with-cpp"]
        if changed == plain:
            return [*options, name]
    else:
        options = ["-x", "assembler"]
    marker = f"#{'line' * is_preprocessed} 1 {json.dumps(str(name), ensure_ascii=False)}\n"
    include = "" if is_preprocessed else '.include "pqcore_isa.inc"\n'
    opening = f"{include}{marker}.Lpq_start:\n{marker}"  # Clang numbers the file at its first label
    folder.mkdir(exist_ok=True)
    (folder / source.name).write_bytes(os.fsencode(opening) + changed + b"\n")
    return [*options, f"-fdebug-prefix-map={folder}={name.parent}", folder / source.name]


def macro_names(assembly: bytes) -> set[bytes]:
    return set(_MACRO.findall(assembly))


def _with_lines(assembly: bytes, mnemonics: Collection[bytes]) -> bytes:
    """Clang records no source line for `.insn`, so each use of these macros gets a `.loc`.

    So does each use of the file's own macros, which may begin with one of them.
    """
    names, depth, lines = {*mnemonics, *macro_names(assembly), b".insn"}, 0, []
    for number, line in enumerate(assembly.splitlines(keepends=True), 1):
        if found := _STATEMENT.match(line):
            labels, word = found.groups()
            word = word.lower() if word.lower() in mnemonics else word
            depth += (word == b".macro") - (word == b".endm")
            place = b".loc 1 %d; " % number if word in names and not depth else b""
            lines.append(labels + place + word + line[found.end() :])
        else:
            lines.append(line)
    return b"".join(lines)


def not_utf8(source: Path | str) -> str:
    return f"{source} is saved as UTF-16, which compilers cannot read. Save it as UTF-8."
