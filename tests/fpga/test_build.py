"""pqcore build and pqcore doctor."""

import json
import os
import sys

import pytest
from support import ROOT, assert_refused, cli

from pqcore import PqcoreError
from pqcore.cli import build as build_command
from pqcore.config import TRIMS
from pqcore.fpga import output
from pqcore.fpga.board import load_board
from pqcore.fpga.boot import FLASH_OFFSET
from pqcore.fpga.program import Programmer


@pytest.fixture
def loader(write, monkeypatch):
    """A stand-in for openFPGALoader, on PATH. Gives the file where it notes its arguments."""
    if sys.platform == "win32":
        pytest.skip("the stand-in is a script")
    script = write(
        "bin/openFPGALoader",
        '#!/bin/sh\nprintf "%s\\n" "$@" > "$0.log"\n[ -z "$FAULT" ] || { echo "$FAULT"; exit ${STATUS:-1}; }\n',
    )
    script.chmod(0o755)
    monkeypatch.setenv("PATH", str(script.parent), prepend=os.pathsep)
    return script.with_suffix(".log")


def test_someone_elses_report_is_kept(write, tmp_path):
    report = write("report.json", text := '{"rows": [{"fmax_mhz": 50}]}')  # as a sweep prints
    assert_refused(cli("build", "--board", "ulx3s", "--out", tmp_path), "not from pqcore")
    assert report.read_text() == text


def test_someone_elses_program_is_kept(write, tmp_path):
    program = write("pqcore.elf", "mine")
    assert_refused(cli("build", "--board", "ulx3s", "--out", tmp_path), "not from pqcore")
    assert program.read_text() == "mine"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--board", "ulx3s", "--firmware", "large.c"], "the board's 80K of RAM"),
        (["--board", "ulx3s", "--firmware", "deep.c"], "raise the RAM with --set ram_size="),
        (["--board", "icebreaker", "--freq", "14"], "--freq 12 or --freq 16.125"),
        (["--board", "icebreaker", "--freq", "12", "--baud", "1843200"], "limit is 2%"),
        (
            ["--board", "ulx3s-12f", "--config", "max"],
            "has 12,000. The nearest choice is --config mid",
        ),
        (["--board", "icebreaker", "--config", "mid"], "is --config small"),
        (["--board", "icebreaker", "--config", "small", "--set", "keccak.slices=16"], "block RAMs"),
        (["--board", "icebreaker", "--set", "extensions=keccak"], "is --config small"),
        (["--board", "ulx3s-12f", "--config", "mid", "--set", "keccak.slices=64"], "--config mid,"),
        (["--board", "icebreaker", "--config", "max"], "use --config small"),
        (["--board", "ulx3s", "--config", "mid", "--set", "keccak.slices=12"], "16"),
        (["--board", "ulx3s", "--config", "nothing"], "unknown preset"),
        (["--board", "absent.toml"], "cannot read the board file"),
        (["--board", "ulx3s", "--program"], "apt install openfpgaloader"),
    ],
)
def test_a_refusal_comes_first_and_leaves_no_old_bitstream(write, tmp_path, options, words):
    old = write("out/pqcore.bit", "old")
    write("large.c", "volatile char a[90000]; int main() { return a[1]; }")
    write("deep.c", "#include <pqcore/sha3.h>\nint main() { uint8_t a[81000]; sha3_256(a, a, 9); }")
    result = cli("build", *options, "--out", "out", cwd=tmp_path, env={"PATH": ""})
    assert_refused(result, words)
    assert "Generating" not in result.stderr
    assert not old.exists()
    assert old.with_suffix(".bit.old").read_text() == "old"


FLASH, SRAM = ["--write-flash", "--verify"], ["--write-sram"]


@pytest.fixture
def build_and(loader, write, monkeypatch, tmp_path):
    """Runs `build` with a stand-in for place and route too. Gives what the programmer was told."""
    monkeypatch.setattr(output, "build", lambda *_, **__: {"bitstream": "b"})
    monkeypatch.setattr(build_command, "_summarise", id)
    source = write("p.c", "int main(void) { return 0; }")

    def build_and(board, *options):
        folder = tmp_path / "-r $HOME"
        arguments = ["--board", board, "--config", "rv32im", "--firmware", source, "--out", folder]
        build_command.build([*map(str, arguments), *options], standalone_mode=False)
        *told, bitstream = loader.read_text().splitlines()
        assert bitstream == str(folder / "b")
        return told

    return build_and


def test_program_leaves_the_flash_alone_where_the_board_allows(build_and):
    assert build_and("ulx3s", "--program") == [*SRAM, "--board", "ulx3s"]
    assert build_and("ulx3s", "--flash") == [*FLASH, "--board", "ulx3s"]
    assert build_and("ulx3s", "--flash", "--program") == [*FLASH, "--board", "ulx3s"]
    assert build_and("icebreaker", "--program") == [*FLASH, "--board", "ice40_generic"]


def test_a_board_file_may_say_what_its_programmer_reaches(write):
    assert load_board(ROOT / "examples/my_board.toml").programs_sram
    assert not load_board(write("b.toml", 'base = "ulx3s"\nprograms_sram = false')).programs_sram
    with pytest.raises(PqcoreError, match="single-port RAM is filled from flash"):
        load_board(write("b.toml", 'base = "icebreaker"\nprograms_sram = true'))


@pytest.mark.parametrize(
    ("said", "status"),
    [
        ("unable to open ftdi device: -3 (device not found)", 1),
        ("Wait for CDONE FAIL", 0),
        ("Reset and Wait for CDONE:\nFail", 0),
        ("\x1b[31mFail\x1b[0m", 0),
        ("Failed to read flash", 0),
        ("Verification failed at 256", 0),
        ("write en: Error", 0),
        ("flash overflow", 0),
    ],
)
def test_a_programmers_failure_is_reported(loader, monkeypatch, tmp_path, said, status):
    monkeypatch.setenv("FAULT", said + "\nDone" * 9 * (status == 0))
    monkeypatch.setenv("STATUS", str(status))
    with pytest.raises(PqcoreError, match="Check the USB cable") as raised:
        Programmer(load_board("icebreaker")).write(tmp_path / "pqcore.bin")
    assert said in str(raised.value)


def test_a_folders_name_is_no_failure(loader, monkeypatch, tmp_path):
    bitstream = tmp_path / "Failed error" / "pqcore.bin"
    monkeypatch.setenv("FAULT", f"Open file {bitstream} DONE\nWait for CDONE DONE")
    monkeypatch.setenv("STATUS", "0")
    Programmer(load_board("icebreaker")).write(bitstream)
    assert str(bitstream) in loader.read_text()


def test_programming_needs_the_boards_name(write):
    text = (ROOT / "examples/my_board.toml").read_text().replace("programmer =", "#")
    with pytest.raises(PqcoreError, match=r"b\.toml: --program needs the key programmer"):
        Programmer(load_board(write("b.toml", text)))


def statuses(result):
    return {row["check"]: row["status"] for row in json.loads(result.stdout)["rows"]}


def test_doctor_needs_nothing_optional(loader):
    assert statuses(cli("doctor", "--json"))["openFPGALoader"] == "ok"
    result = cli("doctor", "--json", env={"PATH": ""})
    assert result.returncode == 0, result.stderr
    assert statuses(result)["openFPGALoader"] == statuses(result)["RISC-V GCC"] == "absent"


def test_doctor_finds_a_cache_that_cannot_be_used(write):
    result = cli("doctor", "--warm", env={"PQCORE_CACHE": str(write("file", "") / "cache")})
    assert_refused(result, "cache cannot be used")
    assert "Set PQCORE_CACHE" in result.stdout


@pytest.mark.thorough
@pytest.mark.slow
def test_nothing_is_left_to_build_after_warming(tmp_path):
    env = {"PQCORE_CACHE": str(tmp_path), "PATH": ""}  # with one compiler
    assert "simulator" in cli("doctor", "--warm", "--config", "pqvalue", env=env).stderr
    built = set(tmp_path.glob("*/"))
    assert cli("run", ROOT / "examples/hello.c", "--engine", "compiled", env=env).returncode == 0
    assert set(tmp_path.glob("*/")) == built


@pytest.mark.slow
@pytest.mark.parametrize("board", ["ulx3s", pytest.param("icebreaker", marks=pytest.mark.thorough)])
def test_the_default_bitstream(board, write, loader, tmp_path):
    folder = tmp_path / "Zoë Li" / "out"
    result = cli("build", "--board", board, "--out", folder, timeout=1500)
    assert result.returncode == 0, result.stderr
    assert not loader.exists()
    report = json.loads((folder / "report.json").read_text())
    assert report["fmax_mhz"] >= report["clock_mhz"] >= {"ulx3s": 60, "icebreaker": 20}[board]
    assert all(0 < report[key] <= most for key, most in report["available"].items())
    assert bool(report["trimmed"]) == (board == "icebreaker")
    assert all(TRIMS[name] in result.stderr for name in report["trimmed"])
    bitstream = folder / report["bitstream"]
    first = bitstream.read_bytes()
    if board == "ulx3s":
        assert b"LFE5U-85F" in first[:100]
    else:
        assert b"\x7e\xaa\x99\x7e" in first[:100]  # an iCE40's preamble
        assert b"mlkem_intt" in first[FLASH_OFFSET:]

    source = write("p.c", "int main(void) { return 0; }")
    result = cli("build", "--board", board, "--out", folder, "--firmware", source, "--program")
    assert "Placing" not in result.stderr
    assert bitstream.read_bytes() != first
    assert str(bitstream) in loader.read_text()


@pytest.mark.slow
@pytest.mark.thorough
def test_missed_timing_fails_and_names_the_path(tmp_path):
    options = ["--config", "rv32im", "--freq", "125", "--out", tmp_path, "--json"]
    result = cli("build", "--board", "ulx3s-12f", *options, timeout=1500)
    assert_refused(result, "critical path is", " -> ", "Use --freq")
    assert json.loads(result.stdout)["fmax_mhz"] < 125
    assert not (tmp_path / "pqcore.bit").exists()
