"""The numbers that a student enters in a TOML file."""

import math
import re
from pathlib import Path

from pqcore.errors import PqcoreError
from pqcore.toml_file import read_toml

_ENTRY = re.compile(r"^[ \t]*(\w+)[ \t]*=[ \t]*([^#\n]*)", re.MULTILINE)
_DECIMAL = r"\d+(?:\.\d+)?"


def number(path: Path, key: str) -> float:
    try:
        value = read_toml(path, "answers", 1).get(key.lower())
    except PqcoreError:
        for name, text in _ENTRY.findall(path.read_text(encoding="utf-8-sig", errors="replace")):
            if cure := _cure(text.strip()):
                raise PqcoreError(f"{path.name} has {name} = {text.strip()}. {cure}") from None
        raise
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        cure = _cure(str(value)) or "Write one, with no quotes."
        raise PqcoreError(f"{path.name} has no number for {key}. {cure}")
    return value


def fraction(path: Path, key: str) -> float:
    value = number(path, key)
    if not 0 <= value <= 1:
        guess = f" {_as_fraction(value)}" if 1 < value <= 100 else ""
        raise PqcoreError(f"{key} is {value}, but must be from 0 to 1.{guess}")
    return value


def _as_fraction(percentage: float) -> str:
    return f"Give a fraction, not a percentage: for {percentage:g}%, write {percentage / 100:g}."


def _cure(text: str) -> str:
    """For a number as people write it, which TOML does not read as one."""
    if found := re.fullmatch(rf"({_DECIMAL}) *%", text):
        return _as_fraction(float(found[1]))
    if re.fullmatch(r"\d+,\d+", text):
        return "Write a point before the decimals, and no comma between thousands."
    if re.fullmatch(r"\.\d+", text):
        return f"Write 0{text}."
    if found := re.fullmatch(rf"({_DECIMAL})(?: +[^\W\d]+|x|us|µs)", text):
        return f"Write the number alone: {found[1]}."
    return ""
