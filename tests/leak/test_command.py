"""pqcore leak, without --power."""

import json

import pytest
from support import ROOT, assert_refused, cli

from pqcore.leak.source import has_no_branch
from pqcore.toolchain.source_lines import SourcePlace

TABLE = ROOT / "examples/leaks/table.c"
LOGIN = """#include <pqcore.h>
uint8_t password[8], guess[8];
volatile uint64_t wide = 5;
__attribute__((noinline)) int matches(void)
{
    for (int i = 0; i < 8; i++)
        if (password[i] != guess[i])
            return 0;
    return 1;
}
int main(void)
{
    PQ_SECRET(password, sizeof password);
    wide = matches();
    wide = wide << (password[0] & 63);
    return 3;
}
"""


def test_a_secret_index_and_its_cure(cc):
    result = cli("leak", TABLE, "--cc", cc)
    assert result.returncode == 1
    assert "table.c:17: An address depends on a secret" in result.stdout
    assert "called from main (table.c:25)" in result.stdout
    assert "marked in main (table.c:24)" in result.stdout

    result = cli("leak", TABLE, "--cc", cc, "-DMENDED")
    assert (result.returncode, result.stdout[:7]) == (0, "No leak")
    assert result.stderr.splitlines()[-2] == "15"  # the program's own output


@pytest.mark.parametrize(
    "saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_a_branch_of_the_source_and_one_of_the_compiler(write, cc, saved):
    result = cli("leak", write("Zoë Li/login.c", saved(LOGIN)), "--cc", cc, "--json")
    document = json.loads(result.stdout)
    assert (result.returncode, document["exit_code"]) == (1, 3)
    own, made = document["rows"]
    assert (own["kind"], own["source_line"], own["made_by_compiler"]) == (
        "branch",
        "login.c:7",
        False,
    )
    assert own["call_stack"] == ["matches (login.c:7)", "main (login.c:14)"]
    assert own["marks"] == ["main (login.c:13)"]
    assert (made["source_line"], made["made_by_compiler"]) == ("login.c:15", True)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('x = a >> b; /* if */ puts("for?"); HERE', True),
        ("if (a)\n  x = 1;\ny = a * b; HERE", True),
        ("if (a ==\n  b) HERE\n  x = 1;", False),
        ("x = a < b HERE\n ? c : d;", False),
        ("#define min(a, b) (a < b ? a : b)\nx = min(a, b); HERE", False),
        ("#define TWICE(a) (2 * a)\nx = TWICE(a); HERE", True),
        ("x = FROM_A_HEADER(a); HERE", False),
        ("from_a_header(a & 1); HERE", False),
        ("for (int a = 0;\n  a < b; HERE\n  a++)\n x = 1;", False),
        ("for (int a = 0; a < b; a++)\n x ^= a & b; HERE", True),
        ("for (int a = 0; a < b; a++)\n if (a)\n x ^= a & b; HERE", False),
        ("x = a and b; HERE", False),
        ("x = 1'000; if (a) x = 2'000; HERE", False),
        ("x = (uint64_t)a << 0x1Fu; HERE", True),
    ],
)
def test_when_the_compiler_is_blamed(write, code, expected):
    line = code[: code.index("HERE")].count("\n") + 1
    assert (
        has_no_branch(
            SourcePlace(write("a.c", code.replace(" HERE", "")), line), {*"abcdxy", "puts"}
        )
        is expected
    )


@pytest.mark.slow
def test_a_linked_program_has_its_marks_and_runs_as_usual(tmp_path):
    assert cli("compile", TABLE, "-o", tmp_path / "table.elf").returncode == 0
    assert cli("leak", tmp_path / "table.elf").returncode == 1
    assert cli("run", tmp_path / "table.elf").stdout == "15\n"


def test_a_secret_that_the_program_cannot_depend_on(write):
    code = "#include <pqcore.h>\nstatic const int key = 1;\nint main(void) { PQ_SECRET(&key, 4); return key - 1; }"
    assert_refused(cli("leak", write("folded.c", code)), "folded.c:3", "Leave out the const")
    result = cli("leak", write("unused.c", code.replace("const", "").replace("key - 1", "5")))
    assert_refused(result, "was never read", "exited with 5")


def test_a_program_that_fails_does_not_pass(write):
    code = "#include <pqcore.h>\nint key;\nint main(void) { BEFORE; PQ_SECRET(&key, 4); return 2; }"
    source = write("fails.c", code)
    result = cli("leak", source, "--engine", "model", "-DBEFORE=")
    assert_refused(result, "fails.c exited with 2", "make main return 0")
    assert "No leak" not in result.stdout

    result = cli("leak", source, "--engine", "model", "-DBEFORE=", "--json")
    assert (result.returncode, json.loads(result.stdout)["exit_code"]) == (125, 2)

    result = cli("leak", source, "--engine", "model", "-DBEFORE=return 4")
    assert_refused(result, "exited with 4 before it had marked a secret")


@pytest.mark.slow
def test_randomness_that_the_library_draws_is_secret(write):
    code = """#include <pqcore.h>
    #include <pqcore/mlkem.h>
    int pq_randombytes(uint8_t *out, size_t bytes) { return !memset(out, 7, bytes); }
    uint8_t ek[MLKEM512_EK_BYTES], dk[MLKEM512_DK_BYTES];
    int main(void) { mlkem512_keygen_random(ek, dk); ek[ek[0]] = 1; ek[dk[0]] = 2; }"""
    rows = json.loads(cli("leak", write("a.c", code), "--json").stdout)["rows"]
    assert [(row["kind"], row["source_line"], row["times"]) for row in rows] == [
        ("address", "a.c:5", 1)
    ]


def test_bad_input():
    assert_refused(
        cli("leak", ROOT / "examples/hello.c"), "marked no secret", "PQ_SECRET(pointer, bytes)"
    )
    assert_refused(cli("leak", TABLE, "--traces", "500"), "--traces", "Add --power")
