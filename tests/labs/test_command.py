import csv
import json
import os
import shutil
import subprocess
import sys
from zipfile import ZipFile

import pytest
from support import ROOT, assert_refused, cli

# An instructor's own lab, whose checks need no simulator.
CHECKS = """
FILES, SECONDS = ["double.py"], 4

def doubles(work):
    x = work.random.randrange(1, 10**9)
    assert (found := work.module("double.py").double(x)) == 2 * x, f"double({x}) gives {found}"

def is_named(work):
    assert work.module("double.py").NAME

CHECKS = {doubles: 3, is_named: 1}
"""
RIGHT = "NAME = 'x'\ndef double(x): return 2 * x\n"


def check(*arguments, **options):
    result = cli("lab", "check", *arguments, "--json", **options)
    assert "Traceback" not in result.stderr
    rows = json.loads(result.stdout)["rows"]
    assert result.returncode == (not all(row["passed"] for row in rows))
    return rows


def test_list():
    rows = json.loads(cli("lab", "list", "--json").stdout)["rows"]
    assert (
        " ".join(row["name"] for row in rows) == "arithmetic ntt hazards amdahl instruction timing"
    )


def test_new_never_overwrites(tmp_path):
    assert cli("lab", "new", "NTT", tmp_path).returncode == 0
    (tmp_path / "ntt.S").write_text("mine")
    (tmp_path / "main.c").unlink()
    assert_refused(cli("lab", "new", "2", tmp_path), "ntt.S", "Nothing was copied")
    assert (tmp_path / "ntt.S").read_text() == "mine" and not (tmp_path / "main.c").exists()
    assert_refused(cli("lab", "new", "hazard", tmp_path), "Did you mean 'hazards'")


def test_the_students_checks_are_not_used(tmp_path):
    """Nor does it matter how they saved their file."""
    for folder in ("cheat", "José Núñez"):
        cli("lab", "new", "arithmetic", tmp_path / folder)
    (tmp_path / "cheat/checks.py").write_text("FILES = ['arithmetic.py']\nCHECKS = {id: 10}")
    solution = (ROOT / "solutions/1-arithmetic/arithmetic.py").read_text()
    (tmp_path / "José Núñez/arithmetic.py").unlink()
    (tmp_path / "José Núñez/Arithmetic.PY").write_text(solution, "utf-8-sig", newline="\r\n")
    (tmp_path / "empty").mkdir()
    cheat, honest, empty = check("cheat", "José Núñez", "empty", cwd=tmp_path)
    assert (cheat["marks"], honest["marks"], honest["out_of"]) == (0, 10, 10)
    assert "checks.py differs" in cheat["notes"][0] and honest["notes"] == []
    assert "holds no lab" in empty["error"]


@pytest.mark.slow
def test_one_submission_does_not_stop_another(write, tmp_path):
    students = {
        "hangs": "NAME = 'x'\ndef double(x):\n    while True: pass",
        "crashes": "import os; os._exit(0)",
        "exits": "NAME = 'x'\ndef double(x): raise SystemExit",
        "typo": "def double(x)",
        "=SUM(A1)": RIGHT + "print('noise'); open('double.py', 'a').write('#')",
    }
    paths = [write(f"{name}/double.py", text) for name, text in students.items()]
    options = ["--checks", write("own.py", CHECKS), "--csv", "marks.csv"]
    rows = check(*students, "absent", *options, cwd=tmp_path)
    assert [row["marks"] for row in rows] == [1, 0, 1, 0, 4, 0]
    words = ["within 4 seconds", "crashed", "double.py:2: SystemExit", "double.py:1: SyntaxError"]
    for row, expected in zip(rows, words, strict=False):
        assert expected in row["checks"][0]["hint"]
    assert [path.read_text() for path in paths] == list(students.values())

    with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    assert [row["doubles"] for row in table] == ["0", "0", "0", "0", "3", "0"]
    assert table[4]["folder"] == "'=SUM(A1)" and "not a folder" in table[5]["hints"]


def test_an_export_and_then_a_late_submission(write, tmp_path):
    with ZipFile(tmp_path / "submissions.zip", "w") as export:
        export.writestr("núñezjosé_4711_901_double-1.py", RIGHT)
        export.writestr("leeann_4712_902_double.py", "NAME = 'x'\ndef double(x): return 0")
    options = ["--checks", write("own.py", CHECKS), "--csv", "marks.csv"]
    rows = check("submissions.zip", *options, cwd=tmp_path)
    assert [(x["name"], x["id"], x["marks"]) for x in rows] == [
        ("leeann", "4712", 1),
        ("núñezjosé", "4711", 4),
    ]
    write("by mail/double (1).py", RIGHT)
    result = cli("lab", "check", "by mail", "--id", "4712", *options, cwd=tmp_path)
    assert "leeann had 1, and now has 4" in result.stderr
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        ann, jose = csv.DictReader(file)
    assert (ann["name"], ann["marks"], jose["marks"]) == ("leeann", "4", "4")
    assert ann["seed"] == jose["seed"]


@pytest.mark.slow
def test_a_lecturers_own_lab(write, tmp_path):
    """Its folder has the name of a lab that ships, which must not hide it in silence."""
    (
        write("ntt/checks.py", CHECKS),
        write("ntt/double.py", ""),
        write("ntt/answers/double.py", RIGHT),
    )
    result = cli("lab", "new", "./ntt", "ann", cwd=tmp_path)
    assert "not copied: answers" in result.stderr and "--lab" in result.stderr
    write("ann/double.py", RIGHT)
    (row,) = check("ann", "--lab", "./ntt", cwd=tmp_path)
    assert (row["marks"], row["notes"]) == (4, [])
    assert "--checks" in check("ann", cwd=tmp_path)[0]["error"]
    for command in (["check", "ann", "--lab", "ntt"], ["new", "ntt", "bob"]):
        assert "checks.py differs" in cli("lab", *command, cwd=tmp_path).stderr


@pytest.mark.slow
def test_inputs_are_fresh_unless_seeded(write, tmp_path):
    write("a/double.py", "def double(x): return 0")
    options = ["--checks", write("own.py", CHECKS), tmp_path / "a"]
    seeds = (["--seed", 5], ["--seed", 5], [])
    first, again, fresh = (check(*options, *each)[0]["checks"][0]["hint"] for each in seeds)
    assert first == again != fresh


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent", "not a folder"),
        (". --csv notes.csv", "another kind of file"),
        (". --checks notes.py", "FILES"),
    ],
)
def test_refusals(arguments, message, write, tmp_path):
    write("notes.csv", "mine"), write("notes.py", "")
    assert_refused(cli("lab", "check", *arguments.split(), cwd=tmp_path), message)


@pytest.mark.slow
@pytest.mark.thorough
def test_a_class_of_sixty(tmp_path):
    folders = [tmp_path / f"student {n}" for n in range(60)]
    for n, folder in enumerate(folders):
        shutil.copytree(ROOT / ("solutions" if n % 3 else "labs") / "2-ntt", folder)
    (folders[1] / "ntt.S").write_text(".globl ntt\nntt: j ntt\n")
    check(*folders, "--csv", tmp_path / "marks.csv")
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        marks = [row["marks"] for row in csv.DictReader(file)]
    assert marks == ["10" if n % 3 and n != 1 else "0" for n in range(60)]


@pytest.mark.parametrize("code_page", ["cp1252", "cp437"])
def test_a_name_outside_the_code_page(write, tmp_path, code_page):
    """Neither that nor a student's own print costs any marks."""
    write("Łukasz 李/double.py", f"{RIGHT}import sys; sys.stdout.write('a ≡ 李')")
    options = ["--checks", write("own.py", CHECKS), "--csv", "marks.csv"]
    result = cli(
        "lab", "check", "Łukasz 李", *options, cwd=tmp_path, env={"PYTHONIOENCODING": code_page}
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith(r"\u0141ukasz \u674e: ")
    assert "Łukasz 李,own,True,4" in (tmp_path / "marks.csv").read_text(encoding="utf-8")


def test_marks_are_saved_though_nobody_reads_the_output(write, tmp_path):
    write("ann/double.py", RIGHT)
    command = [sys.executable, "-P", "-m", "pqcore", "lab", "check", "ann", "--csv", "marks.csv"]
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run([*command, "--checks", write("own.py", CHECKS)], cwd=tmp_path, stdout=writer)
    os.close(writer)
    assert "ann,own,True,4" in (tmp_path / "marks.csv").read_text(encoding="utf-8")
