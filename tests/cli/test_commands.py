import json
import subprocess
import sys

import pytest
from support import assert_refused, cli

ECHO = """#include <stdio.h>
int main(void) { int n = 0; for (int c; (c = getchar()) != EOF; n++) putchar(c); return n; }"""


def test_run_passes_on_input_output_and_status(write):
    result = cli("run", write("echo.c", ECHO), input="héllo")
    assert (result.stdout, result.returncode) == ("héllo", 6)
    assert "pqvalue, compiled engine" in result.stderr


def test_a_program_that_reads_nothing_does_not_wait_for_input(write):
    command = [sys.executable, "-m", "pqcore", "run", "--engine=model"]
    source = write(
        "p.c",
        '#include <stdio.h>\nint main(void) { puts("a long enough line of text"); return 4; }',
    )
    with subprocess.Popen([*command, source], stdin=subprocess.PIPE) as process:
        assert process.wait(timeout=300) == 4


def test_compile_then_run(write, tmp_path):
    source, program = write("echo.c", ECHO), tmp_path / "out" / "echo.elf"
    for _ in range(2):
        assert cli("compile", source, "-o", program, "--config", "rv32im").returncode == 0
    assert cli("run", program, "--engine", "model", input="abc").returncode == 3


@pytest.mark.parametrize("arguments", [("compile", "-o"), ("run", "--log"), ("run", "--vcd")])
def test_an_output_never_replaces_a_source(write, arguments):
    source = write("echo.c", ECHO)
    assert_refused(cli(*arguments, source, source), "another kind of file")
    assert source.read_text() == ECHO


def test_bench():
    result = cli("bench")
    assert result.returncode == 0, result.stderr
    for words in ("rv32im", "pqvalue", "speed-up", "published", "17,041", "RTL simulation"):
        assert words in result.stdout


def test_bench_as_json():
    options = ["--config", "pqvalue1", "--config", "pqvalue", "--engine", "model", "--cc", "zig"]
    document = json.loads(
        cli("bench", "ntt", *options, "--set", "butterfly_latency=2", "--json").stdout
    )
    assert (document["format"], len(document["rows"])) == (1, 12)
    assert [config["butterfly_latency"] for config in document["config"]] == [2, 2]
    assert document["compiler"].startswith("zig")
    assert document["rows"][6]["speedup"] > 1.5
    assert {row["source"] for row in document["rows"]} == {"model"}


def test_config_prints_a_file_that_it_reads(write):
    text = cli("config", "--set", "ram_size=128K", "--set", "name=[red]x").stdout
    assert "3R2W" in text
    assert cli("config", "--config", write("c.toml", text)).stdout == text


def test_examples_never_overwrites(tmp_path):
    assert cli("examples", tmp_path).returncode == cli("examples", tmp_path).returncode == 0
    (tmp_path / "hello.c").write_text("mine")
    assert_refused(cli("examples", tmp_path), "hello.c")
    assert (tmp_path / "hello.c").read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("run", "absent.c"), "absent.c does not exist"),
        (("run", "."), "is not a file"),
        (("run", "x.c", "--cc", "tcc"), "no compiler 'tcc'"),
        (("bench", "--config", "pqvalu"), "Did you mean 'pqvalue'"),
        (("bench", "--config", "absent.toml"), "absent.toml"),
        (("bench", "--set", "speed=9"), "unknown config key 'speed'"),
        (("config", "--set", "speed"), "KEY=VALUE"),
        (("build", "--board", "arty"), "unknown board 'arty'"),
        (("build", "--board", "ulx3s", "--freq", "999"), "PLL cannot make 999"),
        (("build", "--board", "ulx3s", "--freq", "nan"), "--freq"),
        (("frobnicate",), "frobnicate"),
    ],
)
def test_bad_input(tmp_path, arguments, words):
    assert_refused(cli(*arguments, cwd=tmp_path), words)
