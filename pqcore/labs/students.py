"""Tells whose work is whose, from the names that course sites give to files and folders."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Self

from pqcore.errors import PqcoreError
from pqcore.labs import tree
from pqcore.labs.tree import File, Folder, Node

# "Ann Lee_4711_assignsubmission_file" is a folder, or begins a file's name. Some versions end a
# folder's name with "_", and the default group has no ID.
_MOODLE = re.compile(
    r"(?P<who>(?P<name>.+?)(_(?P<id>\d+))?)_assignsubmission_[a-z0-9]+(_(?P<file>.*))?"
)
# "leeann_LATE_4711_90210_ntt-1.S" has her ID, and then the file's. Anonymous marking has no name.
_CANVAS = re.compile(
    r"(?P<who>((?P<name>[^\WA-Z]*?)_)??(?P<late>(LATE|late)_)?(?P<id>\d+|anon_[A-Za-z0-9]+))"
    r"_(\d+_(?P<file>.+)|text\.html|link\.html)"
)
_CLASSROOM = "-submissions"  # `gh classroom clone` makes ASSIGNMENT-submissions/ASSIGNMENT-USER
_WRAPPERS = 2  # folders around an export, as from unpacking it and zipping it again


@dataclass(frozen=True)
class Student:
    """Or a group."""

    name: str
    id: str = ""
    late: bool | None = None  # only Canvas tells


@dataclass(frozen=True)
class Submission:
    folder: Path  # where it is, as in export.zip/leeann_4711
    student: Student
    roots: tuple[Node, ...]

    @classmethod
    def at(cls, path: Path, node: Node) -> Self:
        return cls(path, student_at(path.absolute().parent / node.name), (node,))


def student_at(path: PurePath) -> Student:
    if match := _MOODLE.fullmatch(path.name):
        return _student(match)
    if user := _github_user(path.parent.name, path.name):
        return Student(user, user)
    return Student(path.stem if path.suffix.lower() == ".zip" else path.name)


def _github_user(parent: str, name: str) -> str | None:
    prefix = f"{parent.removesuffix(_CLASSROOM)}-"
    is_clone = parent.endswith(_CLASSROOM) and name.startswith(prefix)
    return name.removeprefix(prefix) if is_clone else None


def _student(match: re.Match[str]) -> Student:
    late = bool(match["late"]) if match.re is _CANVAS else None
    return Student(match["name"] or "", match["id"] or "", late)


def _site_name(node: Node) -> re.Match[str] | None:
    canvas = _CANVAS.fullmatch(node.name) if isinstance(node, File) else None
    return _MOODLE.fullmatch(node.name) or canvas


def submissions(
    paths: Iterable[Path], handed_in: Collection[str], warn: Callable[[str], object]
) -> list[Submission]:
    """A path is a whole class, one student's work, or one of the files of a student's work."""
    found: dict[object, Submission] = {}
    for path in dict.fromkeys(paths):
        for place, node in _members(path, {name.lower() for name in handed_in}, warn):
            if not (match := _site_name(node)):
                found[place] = Submission.at(place, node)
                continue
            if isinstance(node, File):
                place = place.parent / match["who"]
                node = replace(node, name=match["file"] or node.name)
            key = place.parent, match["who"]
            known = found.get(key) or Submission(place, _student(match), ())
            found[key] = replace(known, roots=(*known.roots, node))
    return list(found.values())


def _members(
    path: Path, handed_in: set[str], warn: Callable[[str], object]
) -> Iterator[tuple[Path, Node]]:
    node, members = tree.on_disk(path), None
    if not _MOODLE.fullmatch(node.name):
        with suppress(PqcoreError, OSError):  # marking it as one student's work tells what is wrong
            members = _class_in(path, node, handed_in)
    if not members:
        yield path, node
        return
    place, nodes = members
    for each in nodes:
        if _site_name(each) or isinstance(each, Folder) or tree.is_zip(each):
            yield place / each.name, each
        else:
            warn(f"{place / each.name} is no student's, and was not used.")


def _class_in(path: Path, node: Node, handed_in: set[str]) -> tuple[Path, list[Node]] | None:
    if isinstance(node, File):
        if not tree.is_zip(node):
            return None
        node = tree.opened(node)
    for _ in range(_WRAPPERS + 1):
        children = node.children()
        nodes = [each for each in children if not tree.is_clutter(each)]
        own = sum(each.name.lower() in handed_in for each in nodes)  # as one student would have
        if sum(_shows_an_export(each, handed_in) for each in nodes) > own:
            return path, nodes
        if not own and _holds_clones(node, nodes):
            return path, nodes
        if len(nodes) != 1 or not isinstance(inner := nodes[0], Folder):
            return None
        path, node = path / inner.name, inner
    return None


def _shows_an_export(node: Node, handed_in: set[str]) -> bool:
    """A student's own photo_2026_09_30.jpg has the form of a Canvas name too."""
    if not (match := _site_name(node)):
        return False
    kinds = {".zip", *(PurePath(name).suffix for name in handed_in)}
    return match.re is _MOODLE or not match["file"] or PurePath(node.name).suffix.lower() in kinds


def _holds_clones(folder: Folder, nodes: list[Node]) -> bool:
    if any(isinstance(x, Folder) and _github_user(folder.name, x.name) for x in nodes):
        return True
    return sum(map(_is_clone, nodes)) > 1 and not _is_clone(folder)


def _is_clone(node: Node) -> bool:
    with suppress(PqcoreError, OSError):
        return isinstance(node, Folder) and any(each.name == ".git" for each in node.children())
    return False
