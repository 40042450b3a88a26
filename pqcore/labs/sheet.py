"""The class's marks as a CSV file, which a lecturer edits and later runs add to."""

import csv
import io
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from pqcore.errors import PqcoreError
from pqcore.labs import as_checked
from pqcore.labs.as_checked import Given, Record, is_word, number, same
from pqcore.labs.marking import Marked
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
        """Fills the row, and tells of a new total and of each mark that is the lecturer's own."""
        record = as_checked.parse(self._get(row, _AS_CHECKED)) or self._guess_record(row, marked)
        earlier = (number(self._get(row, column)) for column in ("marks", *record))
        if marked.error and any(earlier):
            self._describe(row, marked, "These marks are for earlier work.")
            return []
        before, own = self._get(row, "marks"), self._own_marks(row, marked, record)
        self._fill(row, marked, seed)
        self._describe(row, marked)
        changes: list[str] = []

        def write(column: str, marks: float, out_of: float) -> None:
            cell, what = own.get(column, ""), "in total" if column == "marks" else f"for {column}"
            is_kept = bool(cell) and (is_word(cell) or same(str(out_of), record[column].out_of))
            self._set(row, column, cell if is_kept else marks)
            if cell and not is_kept:
                changes.append(
                    f"loses your {cell} of {record[column].out_of:g} {what}, which is now out of "
                    f"{out_of:g}."
                )
            elif cell and not same(cell, marks):
                changes.append(f"keeps your {cell} {what}. The checks give {marks:g}.")
            record[column] = Given(marks, out_of, is_changed=is_kept)

        for check in marked.checks:
            write(_column_of(check.name), check.marks, check.out_of)
        write("marks", self._sum(row, marked), marked.out_of)
        self._set(row, _AS_CHECKED, as_checked.text(record))
        if before and number(before) != number(after := self._get(row, "marks")):
            changes.append(f"had {before}, and now has {after}.")
        return [legible(f"{self._get(row, 'name') or self._get(row, 'id')} {x}") for x in changes]

    def _guess_record(self, row: Row, marked: Marked) -> Record:
        """For a row without one. A check gives all its marks or none, and a failure has a hint."""
        if not same(self._get(row, "out_of"), marked.out_of):
            return {}
        record: Record = {}
        for check in marked.checks:
            if cell := self._get(row, column := _column_of(check.name)):
                has_hint = f" | {check.name}: " in f" | {self._get(row, _HINTS)}"
                record[column] = Given(
                    0 if has_hint or same(cell, 0) else check.out_of, check.out_of
                )
        if len(record) == len(marked.checks):
            record["marks"] = Given(sum(each.marks for each in record.values()), marked.out_of)
        return record

    def _own_marks(self, row: Row, marked: Marked, record: Record) -> dict[str, str]:
        """The cells that the lecturer changed, by column."""
        own = {
            column: cell
            for column in (*(_column_of(check.name) for check in marked.checks), "marks")
            if is_word(cell := self._get(row, column))
            or (column in record and record[column].was_changed_to(cell))
        }
        is_a_sum = same(own.get("marks", ""), self._sum(row, marked))
        if is_a_sum and not record["marks"].is_changed:
            del own["marks"]  # it was only brought into line with a check's changed marks
        return own

    def _sum(self, row: Row, marked: Marked) -> float:
        return as_checked.total(self._get(row, _column_of(x.name)) for x in marked.checks)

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
        summary = [legible(str(marked.folder)), marked.lab or "", marked.passed]
        summary += [marked.marks, marked.out_of, seed]
        for column, value in zip(_SUMMARY, summary, strict=True):
            self._set(row, column, value)
        if marked.student.late is not None:
            self._set(row, _LATE, marked.student.late)

    def _describe(self, row: Row, marked: Marked, *first: str) -> None:
        failures = [f"{x.name}: {x.hint}" for x in marked.checks if not x.passed]
        causes = [f"Not marked: {marked.error}"] if marked.error else failures
        hints = [*first, *causes, *marked.notes]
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


def _slashed(folder: str) -> str:
    return legible(folder).replace("\\", "/")


def _keys(folder: str, student_id: str) -> list[str]:
    return [_slashed(each).lstrip("0") for each in (folder, student_id) if each]


def _guarded(text: str) -> object:
    return f'="{text}"' if _LIKE_A_NUMBER.fullmatch(text) else inert(text)


def _unguarded(cell: str) -> str:
    return next((text for text in (cell[2:-1], cell[1:]) if cell and _guarded(text) == cell), cell)
