"""PQ_BENCH: `bench FILE.c`, `sweep --suite FILE.c`, and the toggles of `Machine.call`."""

import csv
import json
import pickle
import random
import shutil

import pytest
from support import ROOT, assert_refused, cli, machine

from pqcore import Config, PqcoreError
from pqcore.bench import own_code, own_results
from pqcore.sweep import suites
from pqcore.sweep.jobs import Simulation, key_of
from pqcore.toolchain.compiler import find_compiler

RV32IM = Config.preset("rv32im")
QUICK = ("--config", "rv32im", "--engine", "model")
NOPS = '#define NOPS(n) ({ __asm__ volatile(".rept %0; nop; .endr" : : "i"(n)); })\n'
AWKWARD = '[b] "é", =1 & 50%'


def program(body, before=""):
    return f"#include <pqcore.h>\n{NOPS}{before}\nint main(void) {{\n{body}\n}}\n"


def bench(path, cc=None, engine="model"):
    results = own_results.simulate([path], [RV32IM], engine=engine, compiler=find_compiler(cc))
    return {row["name"]: row for row in results.as_json()["rows"]}


def cycles(rows):
    return {name: row["cycles"] for name, row in rows.items()}


def document(*arguments, **options):
    result = cli(*arguments, "--json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def job(suite, engine="model"):
    (benchmark,) = suites.benchmarks([str(suite)], [], None)
    return Simulation(RV32IM, benchmark, engine, None, find_compiler().description)


@pytest.mark.parametrize("engine", ["model", "compiled"])
def test_a_span_is_the_difference_of_two_reads(write, engine):
    body = r"""
        printf("ten: 3 cycles\n"), pq_cycles();
        PQ_BENCH("ten", NOPS(10));
        PQ_BENCH("ten", NOPS(4), pq_cycles(), NOPS(6));
        for (int i = 0; i < 4; i++) PQ_BENCH(i < 3 ? "loop" : "last", delay(i));
        PQ_BENCH("outer", PQ_BENCH("inner", NOPS(100)));
        if (getchar() != EOF) PQ_BENCH("never", NOPS(1));
    """
    delay = "__attribute__((noinline)) void delay(int n) { do NOPS(9); while (n--); }"
    rows = bench(write("a.c", program(body, delay)), engine=engine)
    assert list(rows) == ["ten", "ten (2)", "loop", "last", "inner", "outer"]
    assert [rows[name]["cycles"] for name in ("ten", "ten (2)", "inner")] == [11, 12, 101]
    loop = rows["loop"]
    assert loop["runs"] == 3 and loop["min_cycles"] < loop["cycles"] < loop["max_cycles"]
    assert 101 < rows["outer"]["cycles"] < 130


def test_the_compiler_keeps_the_work_in_the_span(write, cc, caplog):
    functions = """
        struct pair { uint32_t a[4], b; };
        static uint32_t in[100], out[100];
        static uint32_t work(uint32_t x) { for (int i = 0; i < 100; i++) x = x * x + i; return x; }
        static __attribute__((noinline)) uint32_t called(uint32_t x) { return work(x); }
        static void fill(uint32_t *f, uint32_t x) { for (int i = 0; i < 100; i++) f[i] = x * i; }
        static int sum(void) { int s = 0; for (int i = 0; i < 100; i++) s += in[i]; return s; }
    """
    body = """
        uint32_t x = rand(), kept = 7, y, local[100];
        PQ_KEEP(kept);
        PQ_KEEP(local);
        PQ_BENCH("unused", work(x));
        PQ_BENCH("called", called(x));
        PQ_BENCH("called again", called(x));
        PQ_BENCH("commas", y = work(x), y + 1);
        PQ_BENCH("wide", (uint64_t)work(x) << 32);
        PQ_BENCH("structure", (struct pair){{1, 2}, work(x)});
        PQ_BENCH("never read", fill(out, x));
        PQ_BENCH("never written", sum());
        PQ_BENCH("local", fill(local, x));
        for (int i = rand() % 2; i < 3; i++) PQ_BENCH("invariant", work(kept));
    """
    rows = bench(write("a.c", program(body, functions)), cc)
    assert len(rows) == 10
    assert [name for name, row in rows.items() if row["min_cycles"] < 200] == []
    assert "warning" not in caplog.text


def test_an_empty_span_is_pointed_out(write, caplog):
    assert cycles(bench(write("a.c", program('PQ_BENCH("folded", 6 * 7);')))) == {"folded": 1}
    assert 'no instruction ran inside "folded"' in caplog.text


def test_run_prints_each_figure(write):
    path = write("a.c", program('PQ_BENCH("50% é", NOPS(10));'))
    assert machine("rv32im", "model").run(path).output == "50% é: 11 cycles\n"


def test_speed_ups_are_over_plain_rv32im():
    rows = document("bench", ROOT / "examples/my_benchmark.c", "--engine", "model")["rows"]
    plain, faster = (row for row in rows if row["name"] == "NTT")
    assert (plain["config"], faster["config"], faster["source"]) == ("rv32im", "pqvalue", "model")
    assert faster["speedup"] == round(plain["cycles"] / faster["cycles"], 2) > 1


def test_an_outside_instruction(write):
    options = ("--extension", ROOT / "examples/hamming.py", "--engine", "model")
    result = cli("bench", write("a.c", program('PQ_BENCH("h", hamming(rand(), 1));')), *options)
    assert result.returncode == 0 and "rv32im" not in result.stdout
    assert "left out" in result.stderr and "warning" not in result.stderr
    result = cli("bench", write("b.c", program('PQ_BENCH("h", rand());')), *options)
    assert "speed-up" in result.stdout and "hamming never ran" in result.stderr


def test_a_config_that_was_asked_for_is_never_left_out(write):
    path = write("a.c", program('PQ_BENCH("m", pq_mod_mul_kyb(2, 3));'))
    assert_refused(cli("bench", path, *QUICK, "--config", "pqvalue"), "rv32im has no pq.mod_mul")


def test_an_untidy_file_and_more_sources(write):
    text = program('PQ_BENCH("f", f()); assert(rand());', "#include <assert.h>\nvoid f(void);")
    more = write("f.S", ".globl f\nf: nop\nret\n")
    clean = write("a.c", text)
    untidy = write("my é folder/A B.C", "\ufeff" + text.replace("\n", "\r\n"))
    (row,) = document("bench", clean, more, *QUICK)["rows"]
    assert document("bench", untidy, more, *QUICK)["rows"] == [row]
    assert [each["cycles"] for each in job(f"{untidy}+{more}").run()] == [row["cycles"]]


def test_the_folder_does_not_change_the_program(write, cc):
    text = program('PQ_BENCH("f", assert(rand()));', "#include <assert.h>")
    paths = write("a.c", text), write("a longer path/a.c", text)
    first, second = (own_code.build([path], RV32IM, find_compiler(cc)) for path in paths)
    assert first.segments == second.segments


def test_a_name_stays_text(write, tmp_path):
    write("a.c", program(f"PQ_BENCH({json.dumps(AWKWARD)}, NOPS(10));"))
    write("b.c", program(f"PQ_BENCH({json.dumps(AWKWARD)}, NOPS(20));"))
    assert AWKWARD in cli("bench", "a.c", *QUICK, cwd=tmp_path).stdout
    options = ("--suite", "a.c", "--suite", "b.c", "--csv", "a.csv", "--latex", "a.tex")
    rows = document("sweep", *options, *QUICK, cwd=tmp_path)["rows"]
    assert [(row["suite"], row["name"], row["cycles"]) for row in rows] == [
        ("a.c", AWKWARD, 11),
        ("b.c", AWKWARD, 21),
    ]
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        assert next(csv.DictReader(file))["name"] == AWKWARD
    assert r'{}[b] "é", =1 \& 50\% & a.c &' in (tmp_path / "a.tex").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", ["bench", "sweep --suite"])
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("none.c", "none.c has no PQ_BENCH"),
        ("idle.c", "no PQ_BENCH of idle.c ran"),
        ("absent.c", "absent.c does not exist"),
        ("notes.txt", "notes.txt is none of the .c"),
        ("mlkme", "Did you mean 'mlkem'"),
        ("idle.c --only 768", "Leave it out for idle.c"),
        ("ntt --max-cycles 9", "--max-cycles is for a .c file"),
        ("idle.c --max-cycles 9", "the cycle limit of 9 was reached"),
    ],
)
def test_bad_input(write, tmp_path, command, arguments, words):
    write("none.c", program(""))
    write("idle.c", program('if (getchar() != EOF) PQ_BENCH("a", rand());'))
    write("notes.txt", "PQ_BENCH")
    result = cli(*command.split(), *arguments.split(), *QUICK, cwd=tmp_path)
    assert_refused(result, words)
    assert result.stderr.count(words) == 1


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('PQ_BENCH("a", rand()); puts("wrong sum"); return 3;', r"(?s)a\.c .* status 3.*wrong sum"),
        ('PQ_BENCH("", rand());', r"a\.c has an empty name"),
    ],
)
def test_a_failed_program_has_no_figures(write, body, message):
    with pytest.raises(PqcoreError, match=message):
        bench(write("a.c", program(body)))


@pytest.mark.parametrize(
    ("includes", "header"),
    [
        ('#include "n.h"', "n.h"),
        ("#include <sub/n.h>", "sub/n.h"),
        ('#include "sub/outer.h"', "sub/n.h"),
        ('#include "../n.inc"', "../n.inc"),
        ('#define NAME "n.def"\n#include NAME', "n.def"),
        ("#define TEXT(x) #x\n#include TEXT(sub/n.h)", "sub/n.h"),
    ],
)
def test_a_job_carries_its_headers_and_is_cached_by_them(write, tmp_path, includes, header):
    path = write("home/src/a.c", program('PQ_BENCH("n", NOPS(N));', includes))
    write("home/src/sub/outer.h", '#include "n.h"')
    write(f"home/src/{header}", "#define N 5")
    before = key_of(job(path))
    write("home/src/results.csv", "not included")
    assert key_of(job(shutil.copytree(tmp_path / "home", tmp_path / "copy") / "src/a.c")) == before

    write(f"home/src/{header}", "#define N 6")
    edited = pickle.loads(pickle.dumps(job(path)))
    shutil.rmtree(tmp_path / "home")
    assert key_of(edited) != before
    assert [row["cycles"] for row in edited.run()] == [7]


def test_a_forgotten_include(write, cc):
    with pytest.raises(PqcoreError, match=r"Include <pqcore\.h>"):
        bench(write("a.c", 'int main(void) { PQ_BENCH("a", 1); }'), cc)


def test_a_sweep_blames_the_users_own_file(write):
    path = write("a.c", program('PQ_BENCH("a", 1 +);'))
    with pytest.raises(PqcoreError) as caught:
        list(job(path).run())
    assert f"{path}:5" in str(caught.value)


def test_toggles_belong_to_their_span(write):
    body = """
        pq_cycles();
        PQ_BENCH("short", NOPS(100));
        PQ_BENCH("long", NOPS(500), pq_cycles(), NOPS(500));
    """
    short, long = (row["toggles"] for row in job(write("a.c", program(body)), "compiled").run())
    assert short > 100 and 5 * short < long < 15 * short


def test_call_counts_toggles_as_sweep_does(write):
    core = machine("rv32im", "compiled")
    (benchmark,) = suites.benchmarks(["sha3"], ["sha3_256"], None)
    row = next(benchmark.measure(suites.simulator(RV32IM, "compiled"), find_compiler()))
    message = random.Random(32).randbytes(32)  # as the suite has it
    result = core.call([], "sha3_256", bytearray(32), message, 32, toggles=True)
    assert (result.cycles, result.toggles) == (row["cycles"], row["toggles"])

    path = write("a.c", program("", "void f(void) { pq_cycles(); NOPS(1000); }"))
    assert core.call(path, "f", toggles=True).toggles > 1000
    assert core.call(path, "f").toggles is None


def test_toggles_that_cannot_be_counted(tmp_path):
    with pytest.raises(PqcoreError, match=r'model engine cannot count toggles.*engine="compiled"'):
        machine("rv32im", "model").call([], "abs", 1, toggles=True)
    with pytest.raises(PqcoreError, match="a call for each"):
        machine("rv32im", "compiled").call([], "abs", 1, toggles=True, vcd=tmp_path / "a.vcd")
