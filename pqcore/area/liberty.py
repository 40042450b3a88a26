"""The syntax of a liberty file: groups in braces, which hold attributes and other groups."""

import re
from dataclasses import dataclass, field

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_GAP = r"(?:[\s\\;]++|/\*.*?\*/|//[^\n]*+)*+"  # a backslash only continues a line
_STATEMENT = re.compile(
    rf"""(?P<end>\}})
    | (?P<name>\w++) [\s\\]*+ (?:
        : [\s\\]*+ (?P<value>{_STRING} | (?:[^;\n"{{}}/] | /(?![*/]))++)
        | \( (?P<arguments>(?:{_STRING} | [^()"{{}}]++)*+) \) {_GAP} (?P<opens>\{{)?
    )""",
    re.DOTALL | re.VERBOSE | re.ASCII,
)
_SKIP = re.compile(_GAP, re.DOTALL)
_OPENING = re.compile(rf"{_GAP}library\s*\(", re.DOTALL)


class LibertyError(Exception):
    """Its message says what is wrong, in words that can follow the file's name."""


@dataclass
class Group:
    kind: str
    name: str = ""
    simple: dict[str, str] = field(default_factory=dict)  # `area : 24`, with no quotes
    lists: dict[str, str] = field(default_factory=dict)  # `index_1 ("1, 2")`, as it is written
    groups: list["Group"] = field(default_factory=list)

    def all(self, kind: str) -> list["Group"]:
        return [each for each in self.groups if each.kind == kind]


def parse(text: str) -> Group:
    """The file's `library` group."""
    if not _OPENING.match(text):
        raise LibertyError("is not a liberty library, which is text that begins `library (NAME) {`")
    file = Group("file")
    nest, position = [file], 0
    while (position := _after_gap(text, position)) < len(text):
        found = _STATEMENT.match(text, position)
        if not found or (found["end"] and len(nest) == 1):
            is_open = len(nest) > 1 or not file.groups
            if is_open and text.find("}", position) < 0:
                break
            line, start = text.count("\n", 0, position) + 1, text[position : position + 40]
            raise LibertyError(f"is damaged at line {line}, near {start.splitlines()[0]!r}")
        position = found.end()
        if found["end"]:
            nest.pop()
        elif found["opens"]:
            group = Group(found["name"], found["arguments"].replace('"', "").strip())
            nest[-1].groups.append(group)
            nest.append(group)
        elif found["value"]:
            nest[-1].simple[found["name"]] = _one_line(found["value"]).strip('"')
        else:
            nest[-1].lists[found["name"]] = _one_line(found["arguments"])
    if len(nest) > 1 or not file.all("library"):
        raise LibertyError("is cut short: it ends before its last `}`")
    return file.all("library")[0]


def _after_gap(text: str, position: int) -> int:
    gap = _SKIP.match(text, position)
    return gap.end() if gap else position


def _one_line(text: str) -> str:
    return " ".join(text.replace("\\", " ").split())
