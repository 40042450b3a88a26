import json

import pytest
from support import assert_refused, cli

from pqcore import Config
from pqcore.fpga import pll
from pqcore.fpga.board import load_board
from pqcore.fpga.flow import Design


@pytest.mark.parametrize("mhz", [10, 25, 50, 55, 60, 62.5, 65, 100])
def test_ecp5_pll_stays_within_its_data_sheet(mhz):
    dividers = pll.closest(pll.ecp5_choices(25), mhz)
    assert 25 / dividers.reference * dividers.feedback / dividers.output == pytest.approx(mhz)
    assert 400 <= dividers.vco_mhz <= 800


def test_the_esp32s_boot_pins_are_pulled_up():
    design = Design(Config.preset("rv32im"), load_board("ulx3s"))
    lines = design.sources["top.lpf"].splitlines()
    for pin in ("L2", "F1"):
        (index,) = (n for n, line in enumerate(lines) if f'SITE "{pin}"' in line)
        assert "PULLMODE=UP" in lines[index + 1]


def test_someone_elses_report_is_kept(write, tmp_path):
    report = write("report.json", "{}")
    assert_refused(cli("build", "--board", "ulx3s", "--out", tmp_path), "not from pqcore")
    assert report.read_text() == "{}"


def test_a_failed_build_leaves_no_old_bitstream(write, tmp_path):
    old, source = (
        write("pqcore.bit", "old"),
        write("p.c", "volatile char a[70000]; int main() { return a[1]; }"),
    )
    assert_refused(
        cli("build", "--board", "ulx3s", "--out", tmp_path, "--firmware", source), "too large"
    )
    assert not old.exists()
    assert (tmp_path / "pqcore.bit.old").read_text() == "old"


@pytest.mark.slow
def test_the_default_bitstream(write, tmp_path):
    folder = tmp_path / "Zoë Li" / "out"
    result = cli("build", "--board", "ulx3s", "--out", folder, timeout=1500)
    assert result.returncode == 0, result.stderr
    assert "85F" in result.stderr
    report = json.loads((folder / "report.json").read_text())
    assert report["fmax_mhz"] >= report["clock_mhz"] >= 50
    assert report["ffs"] < 3000  # the register file is in RAM
    first = (folder / report["bitstream"]).read_bytes()
    assert b"LFE5U-85F" in first[:100]

    source = write("p.c", "int main(void) { return 0; }")
    result = cli("build", "--board", "ulx3s", "--out", folder, "--firmware", source)
    assert "Placing" not in result.stderr
    assert (folder / report["bitstream"]).read_bytes() != first


@pytest.mark.slow
def test_missed_timing_fails_and_names_the_path(tmp_path):
    options = ["--config", "rv32im", "--set", "ram_size=32K", "--freq", "150", "--out", tmp_path]
    assert_refused(
        cli("build", "--board", "ulx3s", *options, timeout=1500), "critical path is", " -> "
    )
    assert not (tmp_path / "pqcore.bit").exists()
