import csv
from pathlib import Path

import pytest

from pqcore import PqcoreError
from pqcore.labs.marking import Marked, Result
from pqcore.labs.sheet import Sheet
from pqcore.labs.students import Student

# As `lab check --csv` of commit 0efbbcb wrote it.
LAST_RELEASE = (
    "folder,lab,passed,marks,out_of,seed,doubles,is_named,hints\r\n"
    'all/José Núñez_101_assignsubmission_file_,own,False,1.0,3.5,7,0.0,1,"doubles: double(4) gives ""0"", not 8"\r\n'
    "00123,own,True,3.5,3.5,7,2.5,1,\r\n"
    '\'=SUM(A1),own,False,1.0,3.5,7,0.0,1,"doubles: double(4) gives ""0"", not 8"\r\n'
    "absent,own,False,0.0,3.5,7,0.0,0,absent is not a folder. Give one for each student.\r\n"
)


def marked(folder, name=None, id="", marks=2.5, lab="own", check="doubles", error=None, late=None):
    checks = [Result(check, marks > 0, marks, 2.5, "wrong")]
    return Marked(Path(folder), Student(name or folder, id, late), lab, checks, error)


def add(path, *submissions):
    changes = (sheet := Sheet(path)).take(submissions, 7)
    sheet.save()
    return changes


def table(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "marks.csv"


def test_excel_shows_text_as_it_is(path):
    students = [marked("a", "Łukasz 李", "00123"), marked("@b", "=1+1", "123456789012345678")]
    for _ in range(2):
        add(path, *students, marked("c", "-c", "4711", check="name", late=True))
        assert path.read_bytes().startswith(b"\xef\xbb\xbfname,id,folder,")
        assert [(x["name"], x["id"], x["folder"]) for x in table(path)] == [
            ("Łukasz 李", '="00123"', "a"),
            ("'=1+1", '="123456789012345678"', "'@b"),
            ("'-c", "4711", "c"),
        ]
    assert (table(path)[2]["check name"], table(path)[2]["handed_in_late"]) == ("2.5", "True")


def test_a_sheet_of_the_last_release(path):
    path.write_bytes(LAST_RELEASE.encode())
    before = table(path)
    assert Sheet(path).seed == 7
    add(path, marked("late"))
    *kept, late = table(path)
    before[1]["folder"] = '="00123"'
    assert [{key: row[key] for key in before[0]} for row in kept] == before
    assert (kept[0]["name"], kept[0]["id"], late["marks"]) == ("José Núñez", "101", "2.5")

    again = [
        marked("a.zip/x", "José", "101"),
        marked("00123", marks=3.5),
        marked("=SUM(A1)", marks=1),
    ]
    assert add(path, *again) == [
        "José Núñez had 1.0, and now has 2.5.",
        f"Rows of {path}: 0 added, 3 marked again, 2 kept.",
    ]


def test_a_sheet_that_excel_saved_again(path):
    """With semicolons, decimal commas, zeros dropped, and the lecturer's own rows and columns."""
    path.write_text(
        "Week 2;;;;;;;;;;\n"
        "Comment;Name;ID;folder;lab;passed;marks;out_of;seed;doubles;hints\n"
        '"Good;\nsee me";Ann Lee;123;a.zip/leeann_00123;own;FALSCH;0;2,5;7;0;wrong\n'
        "-1;bob;;bob;own;WAHR;1,5;2,5;7;2,5;\n"
        ";7;;7;own;FALSCH;0;2,5;7;0;wrong\n"
        ";;;;;;;;;;\n"
        "Mean;;;;;;=AVERAGE(G3:G5);;21;;\n",
        "utf-8-sig",
    )
    assert Sheet(path).seed == 7
    before = path.read_text("utf-8-sig").splitlines()
    add(path, marked("b.zip/leeann_LATE_00123", "leeann", "00123"), marked("007"), marked("new"))
    expected = [*before[:3], "", "", "", *(line + ";" for line in before[6:])]
    expected[1] = before[1].replace("hints", "as_checked;hints")
    expected[3] = (
        'see me";Ann Lee;123;b.zip/leeann_LATE_00123;own;True;2,5;2,5;7;2,5;doubles: 2.5 of 2.5 | marks: 2.5 of 2.5;'
    )
    expected[4] = before[4] + ";"
    expected[5] = ';7;;"=""007""";own;True;2,5;2,5;7;2,5;doubles: 2.5 of 2.5 | marks: 2.5 of 2.5;'
    expected.append(";new;;new;own;True;2,5;2,5;7;2,5;doubles: 2.5 of 2.5 | marks: 2.5 of 2.5;")
    assert path.read_text("utf-8-sig").replace("\\", "/").splitlines() == expected


@pytest.mark.parametrize("edit", ["1.5", "excused"])
def test_a_total_that_the_lecturer_changed_is_kept(edit, path):
    add(path, marked("a", marks=0), marked("b", marks=0))
    path.write_bytes(path.read_bytes().replace(b"False,0,", f"False,{edit},".encode(), 1))
    assert add(path, marked("a"), marked("b"))[:-1] == [
        f"a keeps your {edit} in total. The checks give 2.5.",
        "b had 0, and now has 2.5.",
    ]
    assert [(x["marks"], x["doubles"]) for x in table(path)] == [(edit, "2.5"), ("2.5", "2.5")]


def edit_first_row(path, **cells):
    rows = table(path)
    rows[0] |= cells
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def two_checks(*passed, weights=(2, 3), names=("one", "two"), error=None):
    checks = [
        Result(x, ok, n * ok, n, "no") for x, ok, n in zip(names, passed, weights, strict=True)
    ]
    return Marked(Path("a"), Student("a", "", None), "own", checks, error)


@pytest.mark.parametrize(
    ("edits", "total"),
    [
        ({"one": "2", "marks": "2"}, "5"),
        ({"one": "2"}, "5"),
        ({"one": "0.5", "marks": "0.5"}, "3.5"),
        ({"one": "0.5", "marks": "0.5", "as_checked": ""}, "3.5"),
        ({"one": "excused"}, "3"),
        ({"one": "2", "marks": "4"}, "4"),
    ],
)
def test_a_check_that_the_lecturer_changed_is_kept(edits, total, path):
    add(path, two_checks(False, False))
    edit_first_row(path, **edits)
    for _ in range(2):
        changes = add(path, two_checks(False, True))
        assert changes[0] == f"a keeps your {edits['one']} for one. The checks give 0."
        assert [(x["one"], x["two"], x["marks"]) for x in table(path)] == [
            (edits["one"], "3", total)
        ]
    edit_first_row(path, one="", marks="")
    add(path, two_checks(False, True))
    assert [(x["one"], x["marks"]) for x in table(path)] == [("0", "3")]


NONE, SECOND, BOTH = two_checks(False, False), two_checks(False, True), two_checks(True, True)
DAMAGED = two_checks(False, False, error="It is damaged.")
OTHER_CHECKS = two_checks(True, True, names=("three", "four"))
STORIES = {  # markings and edits in turn, and then the cells one, two and marks
    "an edit taken back": ([NONE, {"one": "1"}, NONE, {"one": ""}, BOTH], "2 3 5"),
    "a second edit": ([NONE, {"one": "1"}, NONE, {"one": "0.5"}, BOTH], "0.5 3 3.5"),
    "a penalty": ([SECOND, {"one": "2"}, SECOND, {"marks": "3"}, SECOND], "2 3 3"),
    "a check that agrees once": ([BOTH, {"one": "0"}, SECOND, BOTH], "0 3 3"),
    "a total that agrees once": ([BOTH, {"marks": "3"}, SECOND, BOTH], "2 3 3"),
    "a zero and damaged work": ([BOTH, {"marks": "0"}, DAMAGED, BOTH], "2 3 0"),
    "no total and damaged work": ([BOTH, {"marks": ""}, DAMAGED], "2 3 "),
    "other weights": ([BOTH, two_checks(False, True, weights=(3, 2))], "0 2 2"),
    "other checks and back": ([BOTH, {"one": "1"}, OTHER_CHECKS, NONE], "1 0 1"),
    "no record, some marks": ([NONE, {"one": "1", "as_checked": ""}, BOTH], "1 3 4"),
    "no record, full marks": ([NONE, {"one": "2", "as_checked": ""}, NONE], "2 0 2"),
    "no record, no edit": ([SECOND, {"as_checked": ""}, two_checks(True, False)], "2 0 2"),
}


@pytest.mark.parametrize("story", STORIES)
def test_marking_and_editing_in_turn(story, path):
    steps, expected = STORIES[story]
    for step in steps:
        if isinstance(step, dict):
            edit_first_row(path, **step)
        else:
            add(path, step)
    assert ["{one} {two} {marks}".format(**row) for row in table(path)] == [expected]


def test_marks_out_of_another_number_are_replaced_and_named(path):
    add(path, two_checks(False, True, weights=(20, 30)))
    edit_first_row(path, one="15", marks="40")
    assert add(path, SECOND)[:-1] == [
        "a loses your 15 of 20 for one, which is now out of 2.",
        "a loses your 40 of 50 in total, which is now out of 5.",
        "a had 40, and now has 3.",
    ]


def test_other_checks_give_a_new_total(path):
    add(path, marked("a"))
    assert add(path, marked("a", marks=1, check="harder"))[0] == "a had 2.5, and now has 1."


def test_no_row_is_taken_for_anothers(path):
    first = [marked("a", "Ann Lee", "1"), marked(".", "bob"), marked("c")]
    others = [marked("b", "Ann Lee", "2"), marked(".", "eve"), marked("c", lab="other")]
    add(path, *first)
    assert "3 added, 0 marked again, 3 kept" in add(path, *others)[-1]
    assert "0 added, 6 marked again" in add(path, *first, *others)[-1]


def test_work_that_cannot_be_marked_keeps_its_earlier_marks(path):
    add(path, marked("a"))
    add(path, *(marked(name, marks=0, error="It is damaged.") for name in "ab"))
    old, new = table(path)
    assert (old["marks"], new["marks"], new["hints"]) == ("2.5", "0", "Not marked: It is damaged.")
    assert "earlier work" in old["hints"] and "damaged" in old["hints"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LAST_RELEASE.encode("cp1252"), "CSV UTF-8"),
        (f'{LAST_RELEASE}"unclosed'.encode(), "another kind of file"),
        (b"name,id\nAnn,1\n", "another kind of file"),
    ],
)
def test_what_is_no_sheet_is_refused(content, message, path):
    path.write_bytes(content)
    with pytest.raises(PqcoreError, match=message):
        Sheet(path)


def test_a_failure_to_save_loses_nothing(path, monkeypatch):
    add(path, marked("a"))
    before = path.read_bytes()
    monkeypatch.setattr(csv, "writer", None)
    with pytest.raises(TypeError):
        add(path, marked("b"))
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]
