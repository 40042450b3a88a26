"""The labs that ship, a lecturer's own, and what a file of checks defines."""

from codecs import BOM_UTF8
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from pqcore import resources
from pqcore.errors import PqcoreError, unknown
from pqcore.loading.neighbours import run_file

HANDOUT, CHECKS = "README.md", "checks.py"
USUAL_SECONDS = 30


@dataclass(frozen=True)
class Checks:
    path: Path
    handed_in: tuple[str, ...]  # the first of these files tells which lab a folder holds
    functions: dict[str, Callable[[Any], object]]
    marks: dict[str, float]
    seconds: float  # for each

    @classmethod
    def load(cls, path: Path) -> Self:
        names = vars(run_file(path.absolute(), {}))
        files, marks = names.get("FILES"), names.get("CHECKS")
        seconds = names.get("SECONDS", USUAL_SECONDS)
        if not (isinstance(files, list | tuple) and files and all(map(_is_file_name, files))):
            raise PqcoreError(f'{path} must name the files to hand in, as in FILES = ["ntt.S"].')
        if not (isinstance(marks, dict) and marks and all(map(_is_check, marks.items()))):
            raise PqcoreError(f"{path} must give each check its marks, as in CHECKS = {{f: 2}}.")
        if not isinstance(seconds, int | float) or not seconds > 0:
            raise PqcoreError(f"SECONDS in {path} must be a positive number.")
        functions = {each.__name__: each for each in marks}
        if len(functions) != len(marks):
            raise PqcoreError(f"two checks in {path} have one name. Give each its own.")
        by_name = {name: marks[each] for name, each in functions.items()}
        return cls(path.absolute(), tuple(files), functions, by_name, seconds)


def _is_file_name(name: object) -> bool:
    return isinstance(name, str) and name == Path(name).name and name not in ("", "..")


def _is_check(entry: tuple[object, object]) -> bool:
    function, marks = entry
    is_named = callable(function) and hasattr(function, "__name__")
    return is_named and isinstance(marks, int | float) and marks >= 0


@dataclass(frozen=True)
class Lab:
    name: str
    checks: Checks
    folder: Path | None  # of the starter; a lab that is only a file of checks has none

    @property
    def files(self) -> list[Path]:
        paths = sorted(self.folder.iterdir()) if self.folder else []
        return [path for path in paths if path.is_file() and not path.name.startswith(".")]

    @property
    def is_shipped(self) -> bool:
        return self in shipped().values()

    def has_checks(self, content: bytes) -> bool:
        """Whether these are the checks that it runs, or those that it hands out."""
        paths = [self.checks.path, *(path for path in self.files if path.name == CHECKS)]
        return any(plain(content) == plain(path.read_bytes()) for path in paths)

    @property
    def title(self) -> str:
        assert self.folder
        heading = (self.folder / HANDOUT).read_text(encoding="utf-8").splitlines()[0]
        return heading.partition(": ")[2]


def plain(content: bytes) -> bytes:
    """Without what an editor or Git may add to a text."""
    return content.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


@cache
def shipped() -> dict[int, Lab]:
    """By number. A folder's name is the number and the name, as in 2-ntt."""
    labs = {}
    for path in sorted(resources.LABS.glob(f"*/{CHECKS}")):
        number, _, name = path.parent.name.partition("-")
        labs[int(number)] = Lab(name, Checks.load(path), path.parent)
    return labs


def find(name: str) -> Lab:
    """A lab that ships, or else the folder of a lecturer's own."""
    for number, lab in shipped().items():
        if name.strip().lower() in (lab.name, f"{number}", f"{number}-{lab.name}"):
            return lab
    if (folder := Path(name).resolve()).is_dir():
        if not (folder / CHECKS).is_file():
            raise PqcoreError(f"{name} is no lab: it has no {CHECKS}. Name the folder that has.")
        return Lab(folder.name, Checks.load(folder / CHECKS), folder)
    raise unknown("lab", name, (lab.name for lab in shipped().values()))


def with_checks(path: Path, lab: Lab | None) -> Lab:
    """A lecturer's checks: of `lab`, of the lab with the same main file, or of a new one."""
    checks = Checks.load(path)
    alike = (x for x in shipped().values() if x.checks.handed_in[0] == checks.handed_in[0])
    lab = lab or next(alike, None)
    return Lab(lab.name, checks, lab.folder) if lab else Lab(path.stem, checks, None)
