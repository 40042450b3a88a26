"""What the C or C++ behind an instruction says."""

import re
from collections.abc import Container
from functools import cache
from pathlib import Path

from pqcore.toolchain.elf import Image
from pqcore.toolchain.languages import CXX_SUFFIXES
from pqcore.toolchain.source_lines import SourcePlace

_SUFFIXES = (".c", ".h", ".hpp", *CXX_SUFFIXES)
_COMMENT_OR_LITERAL = re.compile(
    r"""//.*|(?s:/\*.*?\*/)|"(\\.|[^"\\\n])*"|(?<!\w)'(\\.|[^'\\\n])*'"""
)
_BRANCHING_OPERATOR = re.compile(r"\?|&&|\|\|")
_WORD = re.compile(r"(?<![\w.'])[A-Za-z_]\w*")
_PLAIN_WORD = re.compile(
    r"return|sizeof|const|volatile|static|inline|auto|struct|void|bool|char|short|int|long|float|"
    r"double|(un)?signed|true|false|NULL|\w+_t|U?INT\d+_(C|MAX|MIN)"
)
_DEFINITION = re.compile(r"^#\s*define\s+(\w+)(\([^)]*\))?((?:\\\n|.)*)", re.M)
_STATEMENT_END = re.compile(r"[;{}]|^#.*", re.M)
_FOR_HEADING = re.compile(r"\bfor\s*\([^;{}]*;[^;{}]*;")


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


def has_no_branch(place: SourcePlace | None, declared: Container[str]) -> bool:
    """`declared` has the program's variables, functions and types, which are no macros.

    It is false when in doubt: for assembly, a file that has gone, or a macro from another file.
    """
    if place is None or _is_blank(place):
        return False
    code = _code_of(place.path)
    lines = code.splitlines()
    if place.line > len(lines):
        return False
    # A condition may be spread over several lines, so look at its whole statement.
    before, line, after = lines[: place.line - 1], lines[place.line - 1], lines[place.line :]
    opening = _STATEMENT_END.split("\n".join(before))[-1]
    is_balanced = opening.count("(") == opening.count(")")
    if is_balanced and re.fullmatch(r"\s*for\s*\(.*\)", opening):
        opening = ""  # the line is the body of a loop that has no braces
    closing = "" if line.endswith((";", "{", "}")) else _STATEMENT_END.split("\n".join(after))[0]
    macros = {name: (parameters, body) for name, parameters, body in _DEFINITION.findall(code)}

    def is_plain(text: str, parameters: str, expanding: set[str]) -> bool:
        """A keyword such as `if` is no plain word, and is never declared."""
        words = set(_WORD.findall(text)) - set(_WORD.findall(parameters))
        return not _BRANCHING_OPERATOR.search(text) and all(
            is_plain(macros[word][1], macros[word][0], expanding | {word})
            if word in macros.keys() - expanding
            else _PLAIN_WORD.fullmatch(word) or word in declared
            for word in words
        )

    return is_plain(f"{opening} {line} {closing}", "", set())


@cache
def _code_of(path: Path) -> str:
    """Every line stays in its place. Comments, literals, indents and a `for`'s semicolons go."""
    if path.suffix.lower() not in _SUFFIXES or not path.is_file():
        return ""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    code = _COMMENT_OR_LITERAL.sub(lambda found: " " + "\n" * found[0].count("\n"), text)
    code = _FOR_HEADING.sub(lambda found: found[0].replace(";", ","), code)
    return "\n".join(line.strip() for line in code.split("\n"))
