"""What the C or C++ behind an instruction says."""

import re
from functools import cache
from pathlib import Path

from pqcore.toolchain.elf import Image
from pqcore.toolchain.languages import CXX_SUFFIXES
from pqcore.toolchain.source_lines import SourcePlace

_SUFFIXES = (".c", ".h", ".hpp", *CXX_SUFFIXES)
_COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'""", re.S
)
_BRANCH = re.compile(r"\b(if|for|while|do|switch|case|assert|asm|__asm__)\b|\?|&&|\|\|")
_DEFINITION = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)((?:\\\n|[^\n])*)", re.M)
_STATEMENT_END = re.compile(r"[;{}]|^[ \t]*#[^\n]*", re.M)


def nearest_with_code(image: Image, address: int) -> int:
    """The instruction itself, or the last one before it whose line says something.

    GCC gives the load of `return table[i];` to the closing brace, and Clang gives some code line 0.
    """
    start, _ = image.entry_before(address) or (address, "")
    earlier = range(address, start - 1, -4)
    return next((each for each in earlier if not _is_blank(image.source_place(each))), address)


def _is_blank(place: SourcePlace | None) -> bool:
    if place is None or place.line == 0:
        return place is not None
    return _code_of(place.path).split("\n")[place.line - 1 : place.line] in (["}"], ["{"])


def has_no_branch(place: SourcePlace | None) -> bool:
    """It is false when in doubt: for assembly, a file that has gone, or a macro from elsewhere."""
    if place is None or _is_blank(place):
        return False
    code = _code_of(place.path)
    lines = code.splitlines()
    if place.line > len(lines):
        return False
    # A condition may be spread over several lines, so look at its whole statement.
    before, line, after = lines[: place.line - 1], lines[place.line - 1], lines[place.line :]
    opening = _STATEMENT_END.split("\n".join(before))[-1]
    is_closed = line.rstrip().endswith((";", "{", "}"))
    closing = "" if is_closed else _STATEMENT_END.split("\n".join(after))[0]
    return not _may_branch(f"{opening} {line} {closing}", dict(_DEFINITION.findall(code)))


@cache
def _code_of(path: Path) -> str:
    """Without its comments, literals and indentation, but with every line in its place."""
    if path.suffix.lower() not in _SUFFIXES or not path.is_file():
        return ""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    code = _COMMENT_OR_LITERAL.sub(lambda found: " " + "\n" * found[0].count("\n"), text)
    return "\n".join(line.strip() for line in code.split("\n"))


def _may_branch(code: str, macros: dict[str, str]) -> bool:
    if _BRANCH.search(code):
        return True
    for name, bracket in re.findall(r"([A-Za-z_]\w*)\s*(\(?)", code):
        if name in macros:
            if _may_branch(macros[name], {k: x for k, x in macros.items() if k != name}):
                return True
        elif bracket and name.isupper():
            return True
    return False
