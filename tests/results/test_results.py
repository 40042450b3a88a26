"""The tool that makes the docs' tables. The reports here are made up, and stay in a copy."""

import json
import shutil
import subprocess
import sys

import pytest
from support import ROOT

from pqcore import Config
from pqcore.bench.clock import known_clock_mhz
from pqcore.fpga.board import load_board

DESIGNS = [path.name.split(".")[1:3] for path in sorted(ROOT.glob("results/data/build.*.1.json"))]


def results(root, *arguments):
    command = [sys.executable, "-m", "results", *map(str, arguments)]
    result = subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8")
    assert "Traceback" not in result.stderr, result.stderr
    return result


@pytest.fixture
def copy(tmp_path):
    """The tool and its pages, with no builds."""
    ignored = shutil.ignore_patterns("build.*", "__pycache__")
    for folder in ("results", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=ignored)
    shutil.copy(ROOT / "README.md", tmp_path)
    return tmp_path


def report(seed, mhz, **changes):
    preset, board = Config.preset("rv32im"), load_board("ulx3s")
    return {
        **{"board": "ulx3s", "config": "rv32im", "settings": board.fit(preset).settings()},
        **{"source": "place and route", "seed": seed, "fmax_mhz": mhz, "baud": board.baud},
        **{"clock_mhz": board.tuned_for(preset).clock_mhz, "tools": {"yosys": "0.1"}},
        **{"luts": 1234, "ffs": 567, "brams": 8, "dsps": 9, "ram_bytes": 4096},
        **changes,
    }


def edit_record(root, name, change):
    path = root / f"results/data/{name}.json"
    record = json.loads(path.read_bytes())
    change(record)
    path.write_text(json.dumps(record), encoding="utf-8")


def readme_row(root):
    lines = (root / "README.md").read_text(encoding="utf-8").splitlines()
    return next(line for line in lines if line.startswith("| `rv32im`"))


def test_the_docs_agree_with_the_data():
    result = results(ROOT, "render", "--check")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(("name", "preset"), DESIGNS)
def test_the_default_clock_is_met_by_the_default_seed_and_by_four_of_five(name, preset):
    config = Config.preset(preset)
    board = load_board(name).tuned_for(config)
    clock = known_clock_mhz(config) if name == "ulx3s" else board.clock_mhz
    files = ROOT.glob(f"results/data/build.{name}.{preset}.[1-5].json")
    reports = filter(None, (json.loads(each.read_bytes())["output"] for each in files))
    meeting = [each["seed"] for each in reports if each["fmax_mhz"] >= clock]
    assert board.seed in meeting and len(meeting) >= 4


def test_a_changed_figure_fails_the_check_until_it_is_rendered(copy):
    def change(record):
        record["output"]["rows"][0]["cycles"] = 98_765

    edit_record(copy, "bench.ntt.rv32im", change)
    result = results(copy, "render", "--check")
    assert result.returncode == 1 and "README.md, docs/results.md" in result.stderr
    assert "98,765" not in readme_row(copy)
    assert results(copy, "render").returncode == 0
    assert readme_row(copy).startswith("| `rv32im` | 98,765 |")
    assert "| `rv32im` | 98,765 |" in (copy / "docs/results.md").read_text(encoding="utf-8")


def test_a_port_costs_the_difference_of_two_cores_less_the_unit_that_uses_it(copy):
    def port_row(*names):
        def change(record):
            for row in record["output"]["rows"]:
                row["gate_equivalents"] += 50_000 * (row["name"] in names)

        edit_record(copy, "area.generic.three_reads", change)
        assert results(copy, "render").returncode == 0
        lines = (copy / "docs/results.md").read_text(encoding="utf-8").splitlines()
        row = next(line for line in lines if line.startswith("| The third read port"))
        return int(row.split("+")[1].split()[0].replace(",", ""))

    cost = port_row()
    assert port_row("three_reads", "total") == cost
    assert port_row("regfile", "total") == cost + 50_000


def test_a_lost_mark_loses_no_text(copy):
    page = copy / "README.md"
    damaged = page.read_bytes().replace(b"<!-- end -->", b"", 1)
    page.write_bytes(damaged)
    result = results(copy, "render")
    assert result.returncode == 1 and "'boards'" in result.stderr
    assert page.read_bytes() == damaged


@pytest.mark.slow
def test_fmax_is_the_median_of_five_seeds_on_the_same_hardware(copy, write):
    clocks = {1: 90.0, 2: 50.0, 4: 62.0, 5: 80.0}
    files = [write(f"{n}.json", json.dumps(report(n, mhz))) for n, mhz in clocks.items()]
    assert results(copy, "store", *files).returncode == 0
    results(copy, "render")
    assert readme_row(copy).endswith("| not measured | not measured |")

    assert results(copy, "unrouted", "ulx3s.rv32im.3").returncode == 0
    assert results(copy, "status", "ulx3s.rv32im").stdout.endswith("\n5 current\n")
    results(copy, "render")
    assert readme_row(copy).endswith("| 62.0 | 1,234 |")
    page = (copy / "docs/results.md").read_text(encoding="utf-8")
    assert "| 62.0 | 90.0, 50.0, unrouted, 62.0, 80.0 |" in page
    assert results(copy, "render", "--check").returncode == 0

    plot = copy / "docs/images/presets.png"
    earlier = plot.read_bytes()
    edit_record(copy, "build.ulx3s.rv32im.4", lambda record: record["output"].update(fmax_mhz=63))
    results(copy, "render")
    plot.write_bytes(earlier)
    assert "with docs/images/presets.png." in results(copy, "render", "--check").stderr

    edit_record(copy, "build.ulx3s.rv32im.4", lambda record: record.update(sources="older"))
    assert results(copy, "status", "ulx3s.rv32im").stdout.endswith("\n4 current, 1 stale\n")
    results(copy, "render")
    assert readme_row(copy).endswith("| not measured | not measured |")


def test_only_a_report_of_the_planned_build_is_stored(copy, write):
    files = {
        "empty.json": "",
        "bench.json": json.dumps({"rows": []}),
        "seed.json": json.dumps(report(6, 70.0)),
        "clock.json": json.dumps(report(1, 70.0, clock_mhz=25.0)),
        "changed.json": json.dumps(report(2, 70.0, settings={"butterfly_latency": 1})),
    }
    result = results(copy, "store", *(write(name, text) for name, text in files.items()))
    assert result.returncode == 1 and all(name in result.stderr for name in files)
    assert not list(copy.glob("results/data/build.*"))


@pytest.mark.slow
def test_measuring_runs_only_what_is_stale(copy):
    edit_record(copy, "bench.cpi.rv32im", lambda record: record.update(sources="", output=None))
    result = results(copy, "status", "cpi.rv32im")
    assert result.returncode == 1 and "stale" in result.stdout
    assert "1 of 1: pqcore bench cpi" in results(copy, "measure", "cpi.rv32im").stdout
    record = json.loads((copy / "results/data/bench.cpi.rv32im.json").read_bytes())
    assert record["output"]["suite"] == "cpi"
    assert "pqcore bench" not in results(copy, "measure", "cpi.rv32im").stdout
    assert "no measurement is in the group 'cpu'" in results(copy, "measure", "cpu").stderr
