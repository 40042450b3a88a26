"""One student's files: which lab they are for, and the copy of them that is checked."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path, PurePath

from pqcore.errors import PqcoreError
from pqcore.labs import tree
from pqcore.labs.catalogue import CHECKS, Lab, plain, shipped
from pqcore.labs.students import Submission
from pqcore.labs.tree import Found
from pqcore.memory_map import MIB

MAX_BYTES = 16 * MIB  # of all the files that are read
_SOURCES = (".py", ".c", ".h", ".s", ".inc", ".toml")
_LISTED = 6  # names in one message

# What a browser, Canvas, macOS and Windows add to the name of a second copy.
_COPY = r"( ?\(\d+\)|[- ]\d+|( -)? copy)*"
# A name that is an ordinary file's on every system.
_PORTABLE = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d) *\.)[\w .,()+-]{1,100}", re.IGNORECASE)


class Files:
    """`notes` gathers what a marker should know of the choices made."""

    def __init__(self, submission: Submission) -> None:
        self._folder, self._bytes_read = submission.folder, 0
        self._found, problems = tree.walk(submission.roots)
        self.notes = problems[:_LISTED]

    def lab(self) -> Lab:
        labs = {lab.checks.handed_in[0]: lab for lab in shipped().values()}
        on_top = [each for each in self._found if len(each.path.parts) == 1]
        for search, among in ((_copies, on_top), (_copies, self._found), (_renamed, self._found)):
            found = [lab for name, lab in labs.items() if search(name, among)]
            if len(found) > 1:
                names = " and ".join(lab.name for lab in found)
                raise PqcoreError(f"{self._folder} has the files of {names}. Choose with --lab.")
            if found:
                return found[0]
        if own := _copies(CHECKS, self._found):
            raise PqcoreError(
                f"{self._folder} holds no lab of pqcore's, but has a {CHECKS}. To use it, add "
                f"--checks {self._folder / own[0].path}."
            )
        raise self._nothing(f"holds no lab: it has none of {', '.join(labs)}")

    def _nothing(self, problem: str) -> PqcoreError:
        if self.notes:  # a place could not be searched, which is the likelier cause
            return PqcoreError(self.notes.pop(0))
        has = f"It has {_listed(self._found)}" if self._found else "It is empty"
        return PqcoreError(
            f"{self._folder} {problem}. {has}. Hand in the lab's files, as they are or in a zip."
        )

    def copy(self, lab: Lab, scratch: Path) -> None:
        """The student's sources, with the lab's own copy of each file not to be handed in."""
        chosen: dict[str, Found] = {}
        for name in lab.checks.handed_in:
            if found := self._choose(name, lab, list(chosen.values())):
                chosen[name] = found
        if not chosen:
            raise self._nothing(f"has no {' or '.join(lab.checks.handed_in)}")
        home = next(iter(chosen.values())).path.parent
        beside = [x for x in self._found if x.path.parent == home and x not in chosen.values()]
        contents = {name: self._text(name, found) for name, found in chosen.items()}
        contents |= self._helpers(lab, beside)
        self._note_edited_checks(lab, home)
        for name, content in contents.items():
            (scratch / name).write_bytes(content)
        handed_in = {name.lower() for name in lab.checks.handed_in}
        for path in lab.files:
            if path.name.lower() not in handed_in:
                shutil.copyfile(path, scratch / path.name)

    def _choose(self, name: str, lab: Lab, chosen: list[Found]) -> Found | None:
        others = {*lab.checks.handed_in, *(path.name for path in lab.files)} - {name}
        among = [x for x in self._found if x.path.name not in others and x not in chosen]
        found = _copies(name, among) or _renamed(name, among)
        if chosen:  # two labs in one repository may each have an answers.toml
            found = [x for x in found if x.path.parent == chosen[0].path.parent] or found
        if len(found) > 1:
            found = self._versions(found, name, lab)
        if not found:
            return None
        first, *rest = found
        is_exact = first.path.name.lower() == name.lower()
        if rest and not (
            is_exact and all(first.path.parent in x.path.parent.parents for x in rest)
        ):
            raise PqcoreError(
                f"{self._folder} has {len(found)} different files that could be {name}: "
                f"{_listed(found)}. Keep one. If each folder is another student's, name them all, "
                "as in submissions/*."
            )
        if rest:
            self.notes.append(f"Marked {first.path}, and not {_listed(rest)}.")
        elif not is_exact or len(first.path.parts) > 1:
            self.notes.append(f"Marked {first.path} as {name}.")
        return first

    def _versions(self, found: list[Found], name: str, lab: Lab) -> list[Found]:
        """Equal files count once, and the untouched starter only if there is nothing else."""
        versions: dict[bytes, Found] = {}
        for each in sorted(found, key=lambda x: (len(x.path.parts), len(x.path.name))):
            versions.setdefault(plain(self._read(each)), each)
        starters = [plain(path.read_bytes()) for path in lab.files if path.name == name]
        edited = [each for content, each in versions.items() if content not in starters]
        return edited or list(versions.values())

    def _helpers(self, lab: Lab, beside: list[Found]) -> dict[str, bytes]:
        """Other sources, which the student's files may import or include."""
        taken = {name.lower() for name in (*lab.checks.handed_in, *(x.name for x in lab.files))}
        helpers: dict[str, bytes] = {}
        for each in sorted(beside, key=lambda x: -len(x.path.name)):
            name, suffix = each.path.name, each.path.suffix
            if suffix.lower() not in _SOURCES or not _PORTABLE.fullmatch(name):
                continue
            original = re.sub(f"{_COPY}$", "", each.path.stem) + suffix  # before Canvas renamed it
            if names := [x for x in (name, original) if x.lower() not in taken]:
                try:
                    helpers |= dict.fromkeys(names, self._read(each))
                except PqcoreError as error:
                    self.notes.append(str(error))
        return helpers

    def _note_edited_checks(self, lab: Lab, home: PurePath) -> None:
        for each in _copies(CHECKS, self._found):
            try:
                if home.is_relative_to(each.path.parent) and not lab.has_checks(self._read(each)):
                    self.notes.append(
                        f"{each.path} differs from the lab's checks, and was not used. To mark "
                        "with it, name it with --checks."
                    )
            except PqcoreError as error:
                self.notes.append(str(error))

    def _text(self, name: str, found: Found) -> bytes:
        content = self._read(found)
        if PurePath(name).suffix.lower() not in _SOURCES:
            return content
        if b"\0" in content:  # as UTF-16 has
            raise PqcoreError(f"{found.path} is not UTF-8 text. Save it again as UTF-8.")
        try:
            content.decode()
        except UnicodeDecodeError as error:  # an accent in a comment should cost no marks
            line = content.count(b"\n", 0, error.start) + 1
            self.notes.append(
                f"{found.path} is not UTF-8, from line {line}. It was marked with ? for each "
                "character that could not be read. Save it again as UTF-8."
            )
            content = content.decode(errors="replace").replace("\ufffd", "?").encode()
        return plain(content)

    def _read(self, found: Found) -> bytes:
        if self._bytes_read + found.file.size > MAX_BYTES:
            raise PqcoreError(
                f"{found.path} takes the sources past the limit of {MAX_BYTES // MIB} MiB. Remove "
                "what the lab does not need."
            )
        self._bytes_read += found.file.size
        return found.file.read()


def _copies(name: str, among: Sequence[Found]) -> list[Found]:
    """Such as ntt.S, NTT (1).s, ntt-2.S and ntt.S.txt."""
    return _matching(name, "{stem}" + _COPY + "{suffix}" + _COPY + r"(\.txt)?", among)


def _renamed(name: str, among: Sequence[Found]) -> list[Found]:
    """Such as ntt_final.S and ann-ntt.S, but not test_ntt.S."""
    return _matching(name, r"(?!test_)(.*[-_ .])?{stem}([-_ .].*)?{suffix}", among)


def _matching(name: str, form: str, among: Sequence[Found]) -> list[Found]:
    path = PurePath(name)
    pattern = form.format(stem=re.escape(path.stem), suffix=re.escape(path.suffix))
    return [each for each in among if re.fullmatch(pattern, each.path.name, re.IGNORECASE)]


def _listed(found: Sequence[Found]) -> str:
    more = f" and {len(found) - _LISTED} more" if len(found) > _LISTED else ""
    return ", ".join(str(each.path) for each in found[:_LISTED]) + more
