import json

import pytest
from support import ROOT, assert_refused, cli

HOSTILE = "</script><img src=x onerror=alert(1)>&\t$data"

PROGRAM = f"""
    .text
    .globl main
main:
    mv t2, ra
    li s0, PASSES
1:  call work
    jal 2f
    addi s0, s0, -1
    bnez s0, 1b
    li a0, 3
    jr t2
work:
    lw a1, -4(sp)
    addi a1, a1, 7
    ret
"{HOSTILE}":
2:
    ret
"""


@pytest.fixture
def program(write):
    return lambda passes=2: write("mÿ &amp; prog.S", PROGRAM.replace("PASSES", str(passes)))


def trace(*arguments, **options):
    return cli("trace", *arguments, "--cc", "zig", **options)


def test_a_function_as_text(program):
    result = trace(program(), "--function", "work")
    assert result.returncode == 0, result.stderr
    lines = result.stdout.splitlines()
    assert lines[0] == "work:"
    assert lines[2].split()[2:] == [
        "addi",
        "a1,",
        "a1,",
        "7",
        "FDX.C--W",
        "+1",
        "load",
        "result",
        "(lw",
        "a1,",
        "-4(sp))",
    ]
    assert lines[4].endswith("flushed: jalr")
    assert result.stdout.count("lw a1") == 2  # one call, and the note


def test_a_whole_run_in_every_form(program, tmp_path):
    page, log = tmp_path / "a.html", tmp_path / "a.log"
    result = trace(program(), "--json", "--html", page, "--kanata", log)
    assert result.returncode == 3
    rows = json.loads(result.stdout)["rows"]
    assert HOSTILE in {row["function"] for row in rows}
    text = page.read_text(encoding="utf-8")
    assert "<img" not in text and "http://" not in text

    # Replay the log as Konata would.
    first, *commands = (line.split("\t") for line in log.read_text(encoding="utf-8").splitlines())
    assert first == ["Kanata", "0004"]
    now, alive, stages, flushed = 0, set(), {}, {}
    for name, *fields in commands:
        if name in ("C", "C="):
            now = int(fields[0]) + now * (name == "C")
            continue
        n, *others = fields
        assert len(others) == 2 and (int(n) in alive) != (name == "I")
        if name == "I":
            alive.add(int(n))
        elif name == "S" and others[0] == "0":
            stages.setdefault(int(n), []).append([others[1], now])
        elif name == "R":
            alive.remove(int(n))
            flushed[int(n)] = others[1] == "1"
    assert not alive
    assert stages == {n: [each[:2] for each in row["stages"]] for n, row in enumerate(rows)}
    assert flushed == {n: bool(row["flushed"]) for n, row in enumerate(rows)}


def test_a_trap_is_drawn_and_then_reported(write):
    result = trace(write("bad.S", ".globl main\nmain: lw a0, 1(sp)\nret\n"), "--function", "main")
    assert_refused(result, "misaligned")
    assert "lw a0, 1(sp)" in result.stdout


def test_both_runs_get_the_input(write):
    text = "#include <pqcore.h>\n__attribute__((noinline)) int f(int c) { return putchar(c + 1); }\nint main(void) { f(getchar()); }"
    result = trace(write("in.c", text), "--function", "f", "--json", input="A")
    assert result.stderr.count("B") == 1
    assert "a0=0x41" in json.loads(result.stdout)["rows"][0]["effects"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--cycles", "5:200005"], "200,000 cycles"),
        (["--cycles", "9:3"], "FIRST:LAST"),
        (["--engine", "model"], "RTL engine"),
        (["--html", ROOT / "README.md"], "another kind of file"),
        (["--html", "a", "--kanata", "a"], "its own file"),
    ],
)
def test_what_is_refused_before_the_program_is_read(arguments, words):
    assert_refused(trace("missing.c", *arguments), words)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--function", "wrok"], "Did you mean 'work'"),
        (["--function", "main"], "call of main is longer"),
        (["--function", "work", "--cycles", "0:9"], "not called in those cycles"),
        (["--cycles", "9000000:"], "no instruction commits"),
        ([], "the run is longer"),
    ],
)
def test_what_only_a_run_can_tell(program, arguments, words):
    assert_refused(trace(program(20_000), *arguments), words)


def test_part_of_a_call(program):
    def cycles(*options):
        rows = json.loads(trace(program(), "--function", "work", "--json", *options).stdout)["rows"]
        return [row["cycle"] for row in rows if row["cycle"]]

    whole = cycles()
    assert cycles("--cycles", f"{whole[0]}:{whole[1]}") == whole[:2]
    assert cycles("--cycles", f"{whole[1]}:") == whole[1:]
    assert len(later := cycles("--cycles", f"{whole[-1] + 1}:")) == 3 and later[0] > whole[-1]


def test_the_manuals_diagram(write):
    """Cycles and addresses, at the left, depend on the compiler's start-up code."""
    page = (ROOT / "docs/trace.md").read_text(encoding="utf-8")
    source, diagram = (page.split(f"```{kind}\n")[1].split("```")[0] for kind in ("asm", "text"))
    drawn = trace(write("square.S", source), "--function", "main").stdout
    committed = [[x[18:].split() for x in text.splitlines()[1:6]] for text in (drawn, diagram)]
    assert committed[0] == committed[1]
