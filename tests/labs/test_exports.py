"""Whose work is whose, and which of their files are marked. No test here runs a lab's checks."""

import stat
from io import BytesIO
from pathlib import Path
from random import Random
from tempfile import mkdtemp
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile, ZipInfo

import pytest

from pqcore import PqcoreError, resources
from pqcore.labs import catalogue, students, submission, tree
from pqcore.labs.handout import hand_out
from pqcore.labs.marking import mark

CHECKS = """FILES = ["work.py", "answers.toml"]
def draws(work): return work.random.random()
CHECKS = {draws: 1}
"""


def zipped(files, method=ZIP_DEFLATED):
    with ZipFile(buffer := BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def lab(write):
    write("own/work.py", "starter\n"), write("own/given.h", "given")
    return catalogue.find(str(write("own/checks.py", CHECKS).parent))


@pytest.fixture(params=["folder", "zip"])
def packed(request, write, tmp_path):
    def packed(files, name="export"):
        if request.param == "zip":
            return write("all.zip", zipped({f"{name}/{x}": text for x, text in files.items()}))
        for each, content in files.items():
            write(f"{name}/{each}", content)
        return tmp_path / name

    return packed


@pytest.fixture
def copied(lab, tmp_path):
    """The files that one student's checks would see, and the notes."""

    def copied(work):
        if isinstance(work, Path):
            (work,) = students.submissions([work], lab.checks.handed_in, pytest.fail)
        files = submission.Files(work)
        files.copy(lab, scratch := Path(mkdtemp(dir=tmp_path)))
        return {x.name: x.read_text("utf-8") for x in scratch.iterdir()}, " ".join(files.notes)

    return copied


@pytest.fixture
def roll(lab, copied):
    def roll(*paths, warn=pytest.fail):
        found = students.submissions(paths, lab.checks.handed_in, warn)
        return {
            (x.student.name, x.student.id, x.student.late): copied(x)[0]["work.py"] for x in found
        }

    return roll


def test_moodle(packed, roll):
    export = {
        "José Núñez_101_assignsubmission_file_/work.py": "folder",
        "José Núñez_101_assignsubmission_onlinetext_/onlinetext.html": "",
        "Ann Lee_102_assignsubmission_file/week 1/work.py": "newer",
        "Ann Lee_103_assignsubmission_file_work (1).py": "flat",
        "Ann Lee_103_assignsubmission_file_answers.toml": "",
        "Group 2_7_assignsubmission_file_all.zip": zipped({"a/work.py": "group"}),
        "Default group_assignsubmission_file/work.py": "rest",
    }
    assert roll(packed(export)) == {
        ("José Núñez", "101", None): "folder",
        ("Ann Lee", "102", None): "newer",
        ("Ann Lee", "103", None): "flat",
        ("Group 2", "7", None): "group",
        ("Default group", "", None): "rest",
    }


CANVAS = {
    "leeann_4711_901_work-2.py": "again",
    "leeann_4711_902_answers-2.toml": "",
    "de_la_cruzjosé_LATE_4712_903_01_lab.zip": zipped({"lab/work.py": "late"}),
    "group1_4713_904_work.py": "group",
    "LATE_anon_x7Kp2_905_work.py": "anonymous",
}
CANVAS_ROLL = {
    ("leeann", "4711", False): "again",
    ("de_la_cruzjosé", "4712", True): "late",
    ("group1", "4713", False): "group",
    ("", "anon_x7Kp2", True): "anonymous",
}


def test_canvas(packed, roll):
    warnings = []
    assert roll(packed(CANVAS | {"work.py": ""}), warn=warnings.append) == CANVAS_ROLL
    assert len(warnings) == 1 and "work.py is no student's" in warnings[0]


def test_canvas_files_named_one_by_one_and_an_export_named_like_one(write, roll):
    assert roll(*(write(f"all/{name}", text) for name, text in CANVAS.items())) == CANVAS_ROLL
    assert roll(write("cs_2026_1_lab.zip", zipped(CANVAS))) == CANVAS_ROLL


def test_github_classroom(packed, roll):
    clones = {"lab-1-ann-lee/work.py": "a", "lab-1-bob/src/work.py": "b", "lab-1-bob/.git/HEAD": ""}
    assert roll(packed(clones, "lab-1-submissions")) == {
        ("ann-lee", "ann-lee", None): "a",
        ("bob", "bob", None): "b",
    }
    clones = {"ann/work.py": "a", "ann/.git/HEAD": "", "bob/work.py": "b", "bob/.git/HEAD": ""}
    assert roll(packed(clones)) == {("ann", "", None): "a", ("bob", "", None): "b"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_names_that_a_zip_does_not_call_utf8(encoding, write, roll):
    name = ("Jose\u0301" if encoding == "utf-8" else "José").encode(encoding)
    export = zipped({f"{'#' * len(name)}_1_assignsubmission_file/work.py": "a"})
    assert roll(write("a.zip", export.replace(b"#" * len(name), name))) == {
        ("José", "1", None): "a"
    }


CLUTTER = {
    "__MACOSX/work.py": "x",
    "._work.py": "x",
    ".git/work.py": "x",
    "env/pyvenv.cfg": "",
    "env/bin/work.py": "x",
    "test_work.py": "x",
    "photo_2026_09_30.jpg": "",
}


@pytest.mark.parametrize(
    "name",
    ["Work (1).PY", "work-1.py", "work - Copy (2).py", "work.py.txt", "ann_work_final.py", "a/b/work.py"],
)  # fmt: skip
def test_a_file_under_another_name(name, packed, copied):
    files, notes = copied(packed({name: "mine", **CLUTTER}))
    assert files["work.py"] == "mine" and f"{name} as work.py" in notes


@pytest.mark.parametrize("other", ["work (1).py", "b/work.py"])
def test_two_candidates_are_named(other, packed, copied):
    first = "a/work.py" if "/" in other else "work.py"
    with pytest.raises(PqcoreError) as error:
        copied(packed({first: "one", other: "two"}))
    assert first in str(error.value) and other in str(error.value)


def test_copies_that_leave_no_doubt(packed, copied):
    files = {"work.py": "\ufeffstarter\r\n", "work (1).py": "mine\n", "work (2).py": "mine\r\n"}
    assert copied(packed(files))[0]["work.py"] == "mine\n"
    files, notes = copied(packed({"work.py": "new", "old/work.py": "old"}, "other"))
    assert files["work.py"] == "new" and "old/work.py" in notes


def test_the_files_beside_it(packed, copied):
    mine = {"work.py": "", "answers.toml": "mine", "util-1.py": "u", "given.h": "x", "CON.h": ""}
    work = {f"1/{name}": text for name, text in mine.items()} | {"2/answers.toml": "other"}
    files, notes = copied(packed(work | {"checks.py": CHECKS + "# edited"}))
    assert (files["answers.toml"], files["util.py"], files["given.h"]) == ("mine", "u", "given")
    assert files["checks.py"] == CHECKS and "checks.py differs" in notes and "CON.h" not in files


def test_text_that_is_not_utf8(packed, copied):
    files, notes = copied(packed({"work.py": "x = 1\n# José".encode("cp1252")}))
    assert files["work.py"] == "x = 1\n# Jos?" and "work.py is not UTF-8, from line 2" in notes
    with pytest.raises(PqcoreError, match=r"work\.py is not UTF-8"):
        copied(packed({"work.py": "x = 1".encode("utf-16")}))


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)} if depth > 1 else {"work.py": "mine"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (nested(4), "3 levels of zips"),
        (zipped({"a/" * 20 + "work.py": ""}), "16 levels of folders"),
        (zipped({"work.py": b"#" * (submission.MAX_BYTES + 1)}), "limit of 16 MiB"),
        (zipped({"work.py": "mine"}, ZIP_BZIP2), "unusual method"),
        (zipped({"work.py": "mine"})[:-9], "a.zip is damaged"),
        (zipped({"work.rar": ""}), "It has a.zip/work.rar"),
    ],
    ids=range(6),
)
def test_zips_that_are_refused(content, message, write, copied):
    with pytest.raises(PqcoreError, match=message):
        copied(write("a.zip", content))


@pytest.mark.parametrize(
    ("limit", "message"),
    [("MAX_ENTRIES", "more than 0 entries"), ("MAX_INNER_BYTES", "MiB of zips")],
)
def test_limits_of_count_and_size(limit, message, write, copied, monkeypatch):
    path = write("a.zip", nested(3))
    assert copied(path)[0]["work.py"] == "mine"
    monkeypatch.setattr(tree, limit, 0)
    with pytest.raises(PqcoreError, match=message):
        copied(path)


def test_any_damage_gives_a_message_or_the_right_file(write, copied):
    whole, random, refused = nested(2), Random(1), 0
    for _ in range(100):
        damaged = bytearray(whole)
        damaged[random.randrange(len(whole))] = random.randrange(256)
        try:
            assert copied(write("a.zip", damaged))[0]["work.py"] == "mine"
        except PqcoreError:
            refused += 1
    assert refused > 30


def test_names_in_a_zip_lead_nowhere(write, copied, tmp_path):
    names = ["../work.py", "..\\up.py", "../C:drive.py", str(tmp_path / "absolute.py")]
    files, _ = copied(write("in/a.zip", zipped(dict.fromkeys(names, "mine"))))
    assert files.keys() == {"work.py", "up.py", "checks.py", "given.h"}
    assert not list(tmp_path.glob("*.py"))


def test_links_are_not_followed_out(write, copied, tmp_path):
    link = ZipInfo("work.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    theirs, mine = write("bob/work.py", "bob's"), write("ann/mine.txt", "mine")
    (tmp_path / "ann/loop").symlink_to(tmp_path, target_is_directory=True)
    (tmp_path / "ann/work.py").symlink_to(theirs)
    for work in (write("a.zip", zipped({link: str(theirs)})), tmp_path / "ann"):
        with pytest.raises(PqcoreError, match=r"work\.py is a link"):
            copied(work)
    (tmp_path / "ann/work.py").unlink()
    (tmp_path / "ann/work.py").symlink_to(mine)
    assert copied(tmp_path / "ann")[0]["work.py"] == "mine"


@pytest.mark.slow
def test_inputs_depend_on_the_seed_and_the_student_alone(lab, write):
    def drawn(folder, seed=1):
        (check,) = mark(write(f"{folder}/work.py", "").parent, lab=lab, seed=seed).checks
        assert check.passed
        return check.hint

    ann = drawn("Ann_1_assignsubmission_file")
    assert ann == drawn("late/Ann Lee_1_assignsubmission_file_")
    assert drawn("Ann_2_assignsubmission_file") != ann != drawn("Ann_1_assignsubmission_file", 2)


def test_the_primer_and_the_pictures_are_handed_out(lab, write, tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "shipped", dict)
    monkeypatch.setattr(resources, "LABS", write("labs/primer/README.md", "").parent.parent)
    write("own/README.md", "[a](../primer/README.md#kem) ![b](b.svg) ![c](images/c.svg)")
    for name in ("labs/primer/a.svg", "own/b.svg", "own/images/c.svg", "own/answers/work.py"):
        write(name, "")
    out = tmp_path / "ann"
    for _ in range(2):  # the second time changes nothing, so it is allowed
        assert hand_out(lab, out) == ["answers"]
    assert (out / "README.md").read_text().startswith("[a](primer/README.md#kem)")
    pictures = {x.relative_to(out).as_posix() for x in out.rglob("*.svg")}
    assert pictures == {"primer/a.svg", "b.svg", "images/c.svg"}


def test_a_lab_that_ships_always_has_the_primer(write, tmp_path, monkeypatch):
    write("labs/1-one/checks.py", CHECKS)
    monkeypatch.setattr(resources, "LABS", write("labs/primer/README.md", "text").parent.parent)
    monkeypatch.setattr(catalogue, "shipped", catalogue.shipped.__wrapped__)
    (lab,) = catalogue.shipped().values()
    monkeypatch.setattr(catalogue, "shipped", lambda: {1: lab})
    hand_out(lab, tmp_path / "ann")
    assert (tmp_path / "ann/primer/README.md").read_text() == "text"
