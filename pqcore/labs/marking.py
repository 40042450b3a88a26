"""Runs a lab's checks on one submission, in a process of its own."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from pqcore.errors import PqcoreError, blamed
from pqcore.labs.catalogue import Checks, Lab
from pqcore.labs.students import Student, Submission
from pqcore.labs.submission import Files
from pqcore.labs.tree import legible, on_disk
from pqcore.labs.work import Work
from pqcore.toolchain import isolated

GIBIBYTES = 4
_STOPS_IN_A_ROW = 2  # a file that hangs as it loads would cost the time limit in every check
_HINT_LINES, _HINT_WIDTH = 12, 500


@dataclass(frozen=True)
class Result:
    name: str
    passed: bool
    marks: float
    out_of: float
    hint: str  # after a pass, what the check measured


@dataclass(frozen=True)
class Marked:
    folder: Path
    student: Student
    lab: str | None = None
    checks: list[Result] = field(default_factory=list)
    error: str | None = None  # why no check ran
    notes: list[str] = field(default_factory=list)  # on which files were marked, and which not

    @property
    def passed(self) -> bool:
        return not self.error and all(each.passed for each in self.checks)

    @property
    def marks(self) -> float:
        return sum(each.marks for each in self.checks)

    @property
    def out_of(self) -> float:
        return sum(each.out_of for each in self.checks)


def mark(work: Submission | Path, *, lab: Lab | None, seed: int) -> Marked:
    """With no `lab`, the files tell which it is. Each student gets other inputs from a `seed`."""
    work = Submission.at(work, on_disk(work)) if isinstance(work, Path) else work
    own_seed = f"{seed} {work.student.id or work.student.name}"
    files, outcomes, error = Files(work), [], None
    try:
        lab = lab or files.lab()
        with TemporaryDirectory(prefix="pqcore-", ignore_cleanup_errors=True) as name:
            files.copy(lab, scratch := Path(name).resolve())
            outcomes = [(ok, _tidy(x, scratch)) for ok, x in _outcomes(lab, own_seed, scratch)]
    except PqcoreError as problem:
        error = legible(str(problem))
    except OSError as problem:
        error = legible(f"{problem.filename}: {problem.strerror}. Check its permissions.")
    if not lab:
        return Marked(work.folder, work.student, error=error, notes=files.notes)
    outcomes += [(False, "")] * (len(lab.checks.marks) - len(outcomes))
    results = [
        Result(name, passed, marks * passed, marks, hint)
        for (name, marks), (passed, hint) in zip(lab.checks.marks.items(), outcomes, strict=True)
    ]
    return Marked(work.folder, work.student, lab.name, results, error, files.notes)


def _outcomes(lab: Lab, seed: str, scratch: Path) -> Iterator[tuple[bool, str]]:
    """After a hang or a crash, a new process takes the remaining checks."""
    names, stops = list(lab.checks.marks), 0
    while names and stops < _STOPS_IN_A_ROW:
        arguments = (lab.checks.path, lab.folder, tuple(names), seed)
        try:
            for outcome in isolated.stream(_run, *arguments, folder=scratch, gibibytes=GIBIBYTES):
                names, stops = names[1:], 0
                yield outcome
            return
        except PqcoreError as error:
            if names:
                yield False, f"Stopped: {error}. Look for a loop that never ends, or an exit."
            names, stops = names[1:], stops + 1
    for _ in names:
        yield False, f"Not run, after {_STOPS_IN_A_ROW} checks in a row were stopped."


def _run(
    path: Path, starter: Path | None, names: Sequence[str], seed: str
) -> Iterator[isolated.Allow | tuple[bool, str]]:
    checks = Checks.load(path)
    for name in names:
        yield isolated.Allow(checks.seconds)
        try:
            yield True, str(checks.functions[name](Work(Random(f"{seed} {name}"), starter)) or "")
        except (Exception, SystemExit) as error:
            is_hint = isinstance(error, PqcoreError | AssertionError) and str(error)
            yield False, str(error if is_hint else blamed(error, "", ""))


def _tidy(hint: str, scratch: Path) -> str:
    """Short, and with nothing that a terminal would obey."""
    lines = hint.replace(f"{scratch}{os.sep}", "").splitlines()[:_HINT_LINES]
    printable = ("".join(c if c.isprintable() else " " for c in x[:_HINT_WIDTH]) for x in lines)
    return "\n".join(printable)
