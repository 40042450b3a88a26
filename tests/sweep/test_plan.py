"""Rows, the cache and the outputs, from jobs whose outcomes are made up."""

import csv
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

from pqcore import Config, PqcoreError
from pqcore.area.generic import generic_library
from pqcore.fpga.board import load_board
from pqcore.sweep import plot, space, suites, tables
from pqcore.sweep.jobs import GateCount, Outcome, Placement
from pqcore.sweep.plan import Plan

# By butterfly latency: cycles, LUTs, and each seed's Fmax.
FIGURES = {
    1: (2000, 5000, [20, 25, 21]),
    2: (2100, 5100, [40, 42, 47]),
    3: (2200, 5200, [30, 30, 30]),
}
AWKWARD = r"=1+1 <b>$\x_%&#{"


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("PQCORE_CACHE", str(tmp_path / "cache"))


def points(name="pqvalue", **axes):
    axes = axes or {"butterfly_latency": [1, 2, 3]}
    return space.points([Config.preset("pqvalue", name=name)], axes, boards=1, check=print)


def plan(*arguments, **axes):
    benchmarks = suites.benchmarks(["ntt"], ["mldsa_ntt"], None)
    boards = [load_board("ulx3s")]
    return Plan(points(*arguments, **axes), benchmarks, boards, seeds=3, engine="model", cc="zig")


def made_up(jobs):
    for job in jobs:
        cycles, luts, clocks = FIGURES[job.config.butterfly_latency]
        if isinstance(job, Placement):
            area = {"luts": luts, "ffs": 1, "brams": 2, "dsps": 3}
            yield job, Outcome([area, {"fmax_mhz": clocks[job.seed - 1]}])
        else:
            row = {"name": "mldsa_ntt", "label": "NTT", "cycles": cycles, "toggles": None}
            yield job, Outcome([row])


def rows_of(sweep, runner=made_up):
    sweep.run(runner)
    return sweep.rows()


def counting(seen):
    def runner(jobs):
        seen.extend(jobs)
        return made_up(jobs)

    return runner


def test_time_is_at_each_points_own_median_fmax():
    rows = rows_of(plan())
    assert [row["fmax_mhz"] for row in rows] == [21, 42, 30]
    assert [row["pareto"] for row in rows] == [True, True, False]
    second = rows[1]
    assert (second["fmax_min_mhz"], second["fmax_max_mhz"]) == (40, 47)
    assert (second["microseconds"], second["area_time"]) == (50, 255_000)


def counted(jobs, *, fails=()):
    """The core with the fewest cycles is the largest, and the last is beaten by the second."""
    for job in jobs:
        latency = job.config.butterfly_latency
        if not isinstance(job, GateCount):
            yield from made_up([job])
        elif latency in fails:
            yield job, Outcome(error="Yosys failed.")
        else:
            gates = {"gate_equivalents": {1: 60_000, 2: 40_000, 3: 50_000}[latency]}
            yield job, Outcome([dict.fromkeys(GateCount.KEYS) | gates])


def plan_in_gates(*boards):
    benchmarks = suites.benchmarks(["ntt"], ["mldsa_ntt"], None)
    options = {"seeds": 3, "engine": "model", "cc": "zig", "library": generic_library()}
    return Plan(points(), benchmarks, boards, **options)


def test_gate_equivalents_against_cycles(tmp_path):
    rows = rows_of(sweep := plan_in_gates(), counted)
    assert [row["pareto"] for row in rows] == [True, True, False]
    assert (rows[1]["area_time"], rows[1]["microseconds"]) == (40_000 * 2100, None)
    assert r"& GE & GE $\times$ cycles &" in tables.latex(rows, [], sweep.costs)
    plot.save_plot(tmp_path / "a.svg", rows, "made up", sweep.costs)
    assert "gate equivalents" in (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_gate_equivalents_against_a_boards_time():
    rows = rows_of(plan_in_gates(load_board("ulx3s")), counted)
    assert [row["pareto"] for row in rows] == [False, True, False]
    assert (rows[1]["area_time"], rows[1]["luts"]) == (40_000 * 50, 5100)


def test_a_point_with_no_gate_count_keeps_its_cycles():
    first, second, third = rows_of(plan_in_gates(), lambda jobs: counted(jobs, fails=[2]))
    assert (second["cycles"], second["pareto"], second["error"]) == (2100, None, "Yosys failed.")
    assert first["pareto"] and third["pareto"]


def test_an_interrupted_sweep_resumes():
    def interrupted(jobs):
        yield from made_up(jobs[:5])
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        plan().run(interrupted)
    rows = rows_of(plan(), counting(rest := []))
    assert len(rest) == 12 - 5
    renamed = rows_of(plan("another name"), counting(none := []))
    assert none == []
    assert [row["area_time"] for row in renamed] == [row["area_time"] for row in rows]


def test_a_failed_seed_is_reported_and_tried_again():
    def one_fails(jobs):
        for job, outcome in made_up(jobs):
            fails = isinstance(job, Placement) and job.seed == 3
            yield job, Outcome(outcome.items[:1], error="It did not route.") if fails else outcome

    (row,) = rows_of(plan(butterfly_latency=[2]), one_fails)
    assert (row["fmax_mhz"], row["error"]) == (41, "It did not route.")
    (row,) = rows_of(plan(butterfly_latency=[2]), counting(again := []))
    assert (len(again), row["fmax_mhz"], row["error"]) == (1, 42, None)


def test_a_point_that_cannot_be_made_is_a_row():
    good, bad = rows_of(plan(butterfly_latency=[2, 99]))
    assert good["cycles"] == 2100
    assert bad["cycles"] is None and "from 1 to 8" in bad["error"]
    assert "(1) butterfly_latency must be" in tables.footnotes([good, bad])[0]


def test_extensions_are_swept_as_sums():
    found = points(extensions=["none", "keccak+zbkc"])
    assert [point.config.extensions[1:] for point in found] == [(), ("keccak", "zbkc")]


def test_too_many_points():
    with pytest.raises(PqcoreError, match="1,600 points"):
        points(butterfly_latency=range(40), ram_size=range(40))


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.PDF"])
def test_a_plot_replaces_only_a_plot(name, tmp_path):
    plot.save_plot(path := tmp_path / name, rows_of(plan(AWKWARD)), "made up")
    plot.check_plot(path)
    Figure().savefig(path)
    with pytest.raises(PqcoreError, match="another kind of file"):
        plot.check_plot(path)


def test_a_name_stays_text(tmp_path):
    rows = rows_of(plan(AWKWARD))
    tables.save_csv(tmp_path / "out.csv", rows)
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        first, *_ = csv.DictReader(file)
    assert (first["config"], first["butterfly_latency"]) == (f"'{AWKWARD}", "1")

    text = tables.latex(rows, ["two\nlines"])
    assert r"=1+1 \textless{}b\textgreater{}\$\textbackslash{}x\_\%\&\#\{ & 1 &" in text
    assert "% two lines\n" in text

    plot.save_plot(tmp_path / "out.svg", rows, "made up")
    assert ElementTree.parse(tmp_path / "out.svg").getroot().tag.endswith("svg")
