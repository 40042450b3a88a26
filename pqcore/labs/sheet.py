"""The class's marks as a CSV file, which a lecturer edits and later runs add to."""

import csv
import io
import math
import os
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath

from pqcore.errors import PqcoreError
from pqcore.labs.marking import Marked, Result
from pqcore.labs.students import student_at
from pqcore.labs.tree import legible
from pqcore.spreadsheet import inert
from pqcore.toolchain.outputs import check_output

_WHO = ["name", "id"]  # a sheet may lack these, and then gains them
_SUMMARY = ["folder", "lab", "passed", "marks", "out_of", "seed"]
_HINTS, _LATE, _AS_CHECKED = "hints", "handed_in_late", "as_checked"
_TEXT = [*_WHO, "folder", "lab", _AS_CHECKED, _HINTS]
_CELL_WIDTH = 32_000  # Excel holds 32,767 characters

# Text that Excel would turn into another number or a date, such as 00123, 12e3 or 3-4.
_LIKE_A_NUMBER = re.compile(r"0\d+|\d{12,}|\d+[eE]\d+|\d+([-./]\d+){1,2}")

Row = list[str]


class Sheet:
    """Rows and columns that a run does not write stay as they are, in their order."""

    def __init__(self, path: Path) -> None:
        check_output(path, b"")
        self._path, self._delimiter = path, ","
        self._above: list[Row] = []  # such as a title
        self._columns: Row = [*_WHO, *_SUMMARY, _HINTS]
        self._rows: list[Row] = []
        if text := self._text():
            self._parse(text)

    def _text(self) -> str:
        try:
            # For writing too, so that a sheet which Excel has locked is found before any marking.
            with self._path.open("r+", encoding="utf-8-sig", newline="") as file:
                return file.read()
        except FileNotFoundError:
            return ""
        except PermissionError:
            raise PqcoreError(
                f"cannot write {self._path}. Close it in Excel, or check its permissions."
            ) from None
        except UnicodeDecodeError:
            raise PqcoreError(
                f'{self._path} is not UTF-8 text. Save it from Excel as "CSV UTF-8", or choose '
                "another name."
            ) from None

    def _parse(self, text: str) -> None:
        for delimiter in ",;\t":  # Excel saves with semicolons where a comma is the point
            try:
                lines = io.StringIO(text, newline="")
                rows = list(csv.reader(lines, delimiter=delimiter, strict=True))
            except csv.Error:
                continue
            for n, row in enumerate(rows):
                if {"folder", "lab", "marks"} <= set(map(_heading, row)):
                    self._above, self._columns, self._rows = rows[:n], row, rows[n + 1 :]
                    self._delimiter = delimiter
                    self._complete()
                    return
        raise PqcoreError(
            f"{self._path} exists and is another kind of file: it is no CSV with the columns "
            "folder, lab and marks. Choose another name, or delete it."
        )

    def _complete(self) -> None:
        width = max(map(len, [self._columns, *self._rows]))
        for row in (self._columns, *self._rows):
            row.extend([""] * (width - len(row)))
        for position, column in enumerate(_WHO):
            if self._index(column) is None:
                self._insert(position, column)
                for row in self._rows:
                    student = student_at(PureWindowsPath(self._get(row, "folder")))  # / or \
                    row[position] = getattr(student, column)

    @property
    def seed(self) -> int | None:
        """Of the last student's row. A row of totals has no lab."""
        rows = (row for row in reversed(self._rows) if self._get(row, "lab"))
        matches = (re.fullmatch(r"(-?\d+)([.,]0*)?", self._get(row, "seed")) for row in rows)
        return next((int(match[1]) for match in matches if match), None)

    def take(self, submissions: Sequence[Marked], seed: int) -> list[str]:
        """Adds or renews a row for each. Tells of every mark that changed, and of the totals."""
        earlier, changes = sum(bool(self._get(row, "folder")) for row in self._rows), []
        rows = self._rows_of(submissions)
        for n, marked in enumerate(submissions):
            if (row := rows.get(n)) is None:
                self._rows.append(row := [""] * len(self._columns))
            changes += self._renew(row, marked, seed)
        added, kept = len(submissions) - len(rows), max(earlier - len(rows), 0)
        totals = f"Rows of {self._path}: {added} added, {len(rows)} marked again, {kept} kept."
        return [*changes, totals]

    def _renew(self, row: Row, marked: Marked, seed: int) -> list[str]:
        """Fills the row around the lecturer's own marks, and tells of those and of a new total."""
        before, is_own_total = self._get(row, "marks"), self._has_own_total(row, marked)
        own_cells = self._own_cells(row, marked)
        self._fill(row, marked, seed)
        who, changes = legible(self._get(row, "name") or self._get(row, "id")), []
        for check, cell in own_cells.items():
            column = _column_of(check.name)
            if _number(cell) != _number(given := self._get(row, column)):
                self._set(row, column, cell)
                self._set(row, "marks", _total(self._cells(row, marked)))
                changes.append(
                    f"{who} keeps your {legible(cell)} for {check.name}. The check gives {given}."
                )
        after = self._get(row, "marks")
        if before and _number(before) != _number(after):
            if is_own_total:
                self._set(row, "marks", before)
                changes.append(f"{who} keeps your {legible(before)}. The checks give {after}.")
            else:
                changes.append(f"{who} had {before}, and now has {after}.")
        return changes

    def _cells(self, row: Row, marked: Marked) -> list[str]:
        return [self._get(row, _column_of(check.name)) for check in marked.checks]

    def _as_checked(self, row: Row) -> dict[str, str]:
        """What each check gave when the row was last marked."""
        entries = (each.rpartition(": ") for each in self._get(row, _AS_CHECKED).split(" | "))
        return {name: marks for name, _, marks in entries if name}

    def _is_same_scale(self, row: Row, marked: Marked) -> bool:
        return _number(self._get(row, "out_of")) == _number(f"{marked.out_of:g}")

    def _own_cells(self, row: Row, marked: Marked) -> dict[Result, str]:
        """The checks whose marks the lecturer has changed."""
        given = self._as_checked(row)

        def is_own(check: Result, marks: float | str) -> bool:
            if check.name in given:
                return marks != _number(given[check.name])
            # With no record, all that is known is that a check gives all of its marks or none.
            return self._is_same_scale(row, marked) and marks not in (0, check.out_of)

        cells = zip(marked.checks, self._cells(row, marked), strict=True)
        return {check: cell for check, cell in cells if cell and is_own(check, _number(cell))}

    def _has_own_total(self, row: Row, marked: Marked) -> bool:
        """Whether the lecturer wrote it: it is a word, or not the sum of the checks."""
        total, cells = _number(self._get(row, "marks")), self._cells(row, marked)
        if isinstance(total, str):
            return True
        if given := self._as_checked(row):
            sums = [_total(given.values()), _total(self._get(row, _column_of(x)) for x in given)]
        elif self._is_same_scale(row, marked) and all(cells):
            sums = [_total(cells)]
        else:
            return False
        return not any(math.isclose(total, each, rel_tol=1e-4) for each in sums)

    def _rows_of(self, submissions: Sequence[Marked]) -> dict[int, Row]:
        """By position. No row serves two, and the surest kind of match goes first, for all."""
        near: dict[str, list[Row]] = {}  # so that a large class is not compared pair by pair
        for row in self._rows:
            for key in _keys(self._get(row, "folder"), self._get(row, "id")):
                near.setdefault(key, []).append(row)
        rows: dict[int, Row] = {}
        taken: set[int] = set()
        for is_same in (self._same_folder, self._same_id, self._same_number):
            for n, marked in enumerate(submissions):
                keys = _keys(str(marked.folder), marked.student.id)
                for row in (row for key in keys for row in near.get(key, ())):
                    is_free = n not in rows and id(row) not in taken
                    if is_free and self._same_lab(row, marked) and is_same(row, marked):
                        rows[n] = row
                        taken.add(id(row))
        return rows

    def _same_lab(self, row: Row, marked: Marked) -> bool:
        return not marked.lab or self._get(row, "lab").lower() in ("", marked.lab.lower())

    def _same_folder(self, row: Row, marked: Marked) -> bool:
        folder, student = self._get(row, "folder"), marked.student
        if student.id and self._get(row, "id"):
            if not self._same_id(row, marked):
                return False
        elif marked.folder.name in ("", "..") and self._get(row, "name") not in ("", student.name):
            return False  # "." is another student's folder each time
        return bool(folder) and _slashed(folder) == _slashed(str(marked.folder))

    def _same_id(self, row: Row, marked: Marked) -> bool:
        ours, theirs = marked.student.id, self._get(row, "id")
        return bool(ours and theirs) and ours.lstrip("0") == theirs.lstrip("0")

    def _same_number(self, row: Row, marked: Marked) -> bool:
        """A folder 00123 is 123 once Excel has opened the sheet that it saved itself."""
        folder = self._get(row, "folder")
        is_gone = folder.isdigit() and not Path(folder).exists()
        return is_gone and folder == str(marked.folder).lstrip("0")

    def _fill(self, row: Row, marked: Marked, seed: int) -> None:
        failures = [f"{x.name}: {x.hint}" for x in marked.checks if not x.passed]
        hints = [*([f"Not marked: {marked.error}"] if marked.error else failures), *marked.notes]
        if marked.error and _number(self._get(row, "marks")):
            hints.insert(0, "These marks are for earlier work.")
        else:
            summary = [legible(str(marked.folder)), marked.lab or "", marked.passed]
            summary += [marked.marks, marked.out_of, seed]
            for column, value in zip(_SUMMARY, summary, strict=True):
                self._set(row, column, value)
            for check in marked.checks:
                self._set(row, _column_of(check.name), check.marks)
            if marked.checks:
                given = (f"{check.name}: {check.marks:g}" for check in marked.checks)
                self._set(row, _AS_CHECKED, " | ".join(given))
            if marked.student.late is not None:
                self._set(row, _LATE, marked.student.late)
        for column in _WHO:  # the lecturer may have put them right
            self._set(row, column, self._get(row, column) or getattr(marked.student, column))
        self._set(row, _HINTS, " ".join(" | ".join(hints).split())[:_CELL_WIDTH])

    def _index(self, column: str) -> int | None:
        wanted = _heading(column)
        return next((n for n, x in enumerate(self._columns) if _heading(x) == wanted), None)

    def _insert(self, position: int, column: str) -> None:
        self._columns.insert(position, column)
        for row in self._rows:
            row.insert(position, "")

    def _get(self, row: Row, column: str) -> str:
        index = self._index(column)
        return "" if index is None else _unguarded(row[index]).strip()

    def _set(self, row: Row, column: str, value: object) -> None:
        if (index := self._index(column)) is None:
            index = self._index(_HINTS) or len(self._columns)
            self._insert(index, column)
        if isinstance(value, float):
            value = f"{value:g}".replace(".", "," if self._delimiter == ";" else ".")
        row[index] = str(value)

    def save(self) -> None:
        """Whole or not at all, and with the byte-order mark by which Excel knows UTF-8."""
        text_columns = set(map(self._index, _TEXT))
        rows = [
            [_guarded(_unguarded(cell)) if n in text_columns else cell for n, cell in enumerate(x)]
            for x in self._rows
        ]
        path = self._path.resolve()
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            with draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as to:
                writer = csv.writer(to, delimiter=self._delimiter)
                writer.writerows([*self._above, self._columns, *rows])
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _heading(cell: str) -> str:
    return cell.strip().lower()


def _column_of(check: str) -> str:
    is_taken = _heading(check) in (*_WHO, *_SUMMARY, _HINTS, _LATE, _AS_CHECKED)
    return f"check {check}" if is_taken else check


def _number(cell: str) -> float | str:
    """Or what a lecturer wrote in its place, such as "excused"."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return cell


def _total(cells: Iterable[str]) -> float:
    """A word counts as nothing, as it does in Excel's SUM."""
    return math.fsum(each for each in map(_number, cells) if isinstance(each, float))


def _slashed(folder: str) -> str:
    return legible(folder).replace("\\", "/")


def _keys(folder: str, student_id: str) -> list[str]:
    return [_slashed(each).lstrip("0") for each in (folder, student_id) if each]


def _guarded(text: str) -> object:
    return f'="{text}"' if _LIKE_A_NUMBER.fullmatch(text) else inert(text)


def _unguarded(cell: str) -> str:
    return next((text for text in (cell[2:-1], cell[1:]) if cell and _guarded(text) == cell), cell)
