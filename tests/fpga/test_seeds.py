"""A build with no --seed tries further seeds."""

import sys
from types import SimpleNamespace

import pytest

from pqcore import Config, PqcoreError
from pqcore.fpga import flow, seeds
from pqcore.fpga.board import load_board
from pqcore.fpga.router_watch import STEPS_PER_ARC, CongestedError, RouterWatch, UnroutedError
from pqcore.toolchain.process import run_tool


def design(fmax_by_seed, first=1):
    """A stand-in for a design at 50 MHz. A seed that is not listed does not route."""

    def try_seed(seed):
        if seed not in fmax_by_seed:
            raise CongestedError
        return SimpleNamespace(timing=SimpleNamespace(fmax_mhz=fmax_by_seed[seed]))

    board = SimpleNamespace(seed=first)
    return SimpleNamespace(board=board, clock_mhz=50, try_seed=try_seed, route=try_seed)


def test_the_boards_seed_comes_first_and_the_first_to_close_is_used():
    outcome = seeds.route(design({2: 49, 3: 50, 4: 60}, first=2), None)
    assert (outcome.seed, outcome.routed.timing.fmax_mhz) == (3, 50)
    assert list(outcome.tried.items()) == [(2, 49), (1, None), (3, 50)]


def test_an_explicit_seed_is_never_replaced():
    outcome = seeds.route(design({1: 49, 2: 60}), 1)
    assert (outcome.seed, outcome.tried) == (1, {1: 49})


def test_when_none_closes_the_fastest_is_reported():
    outcome = seeds.route(design({1: 47, 2: 49, 3: 30, 4: 48}, first=99), None)
    assert outcome.seed == 2
    assert len(outcome.tried) == seeds.MOST_SEEDS


def test_a_clock_far_out_of_reach_costs_one_seed():
    assert seeds.route(design({1: 30, 2: 60}), None).tried == {1: 30}


def test_a_design_that_never_routes():
    with pytest.raises(PqcoreError, match=r"none of 10 seeds routed.* larger FPGA"):
        seeds.route(design({}), None)


def router_log(steps):
    return (
        "Info: Routing 1000 arcs.\n"
        "Info:    IterCnt |  w/ripup   wo/ripup |  w/r  wo/r |      arcs| batch(sec) total(sec)|\n"
        f"Info: {steps:10} |      121        878 |  121   878 |       254|       3.14       3.14|\n"
    )


def test_the_watch_counts_the_routers_steps(write, tmp_path):
    log = tmp_path / "nextpnr.log"
    watch = RouterWatch(log, minutes=60, patient=False)
    watch()
    write(log.name, router_log(1000 * STEPS_PER_ARC))
    watch()
    write(log.name, router_log(1000 * STEPS_PER_ARC + 1000))
    RouterWatch(log, minutes=60, patient=True)()
    with pytest.raises(CongestedError):
        watch()


def test_a_watch_stops_its_program(tmp_path):
    forever = [sys.executable, "-c", "import time; time.sleep(3600)"]
    with pytest.raises(UnroutedError, match="did not route in 0 minutes"):
        run_tool(forever, watch=RouterWatch(tmp_path / "log", minutes=0, patient=True))


def test_a_congested_seed_is_remembered_but_can_still_be_asked_for(monkeypatch, tmp_path):
    runs = []

    def nextpnr(tool, arguments, folder, *, watch):
        runs.append(arguments)
        (folder / "nextpnr.log").write_text(router_log(10**9))
        watch()

    (tmp_path / "top.json").write_text('{"modules": {"top": {"cells": {}}}}')
    monkeypatch.setenv("PQCORE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(flow.yowasp, "run", nextpnr)
    real = flow.Design(Config.preset("rv32im"), load_board("icebreaker"))
    real.sources, real.synthesise, real._check_dsps = {"top.pcf": ""}, lambda: tmp_path, bool
    real.usage = lambda: {"luts": 1}
    for _ in range(2):
        with pytest.raises(CongestedError):
            real.try_seed(1)
    assert len(runs) == 1
    assert real.route(1).folder.is_dir()
    assert len(runs) == 2
