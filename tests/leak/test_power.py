"""pqcore leak --power"""

import json
from random import Random

import numpy as np
import pytest
from scipy import stats
from support import ROOT, assert_refused, cli, compiled, slow_unless

from pqcore import Config
from pqcore.leak.power.experiment import Experiment
from pqcore.leak.power.sampler import Sampler
from pqcore.leak.power.statistics import Comparison, threshold
from pqcore.sim.console import Console
from pqcore.sim.engines import run_image

EXAMPLES = ROOT / "examples/leaks"
PROGRAM = """#include <pqcore.h>
uint32_t key, mask; volatile uint32_t sink;
int main(void) {{ {} return 0; }}
"""
REGION = "PQ_TRACE_START(); sink = key; PQ_TRACE_STOP();"


def power(source, folder, *options, **more):
    return cli("leak", "--power", source, *options, cwd=folder, **more)


def test_an_unmasked_operation_leaks_and_its_traces_are_saved(tmp_path):
    result = power(EXAMPLES / "unmasked.c", tmp_path, "--traces", 400, "--save", "out", "--json")
    document = json.loads(result.stdout)
    assert result.returncode == 1
    assert any(row["instruction"].startswith("xor") for row in document["rows"])
    assert (tmp_path / "tvla.png").read_bytes().startswith(b"\x89PNG")

    traces, groups, secrets = (
        np.load(tmp_path / f"out/{x}.npy") for x in ("traces", "groups", "secrets")
    )
    assert traces.shape == (400, document["region_cycles"]) and traces.dtype == np.int16
    assert not secrets[groups == 0].any() and len(np.unique(secrets[groups == 1], axis=0)) == 200
    for row in document["rows"]:
        fixed, random = (traces[groups == n, row["cycle"]].astype(float) for n in (0, 1))
        error = np.sqrt((fixed.var(ddof=1) + random.var(ddof=1)) / 200)
        assert row["t"] == pytest.approx((fixed.mean() - random.mean()) / error, abs=0.001)

    assert_refused(
        power(EXAMPLES / "unmasked.c", tmp_path, "--save", "out"), "already has traces.npy"
    )


def test_a_masked_operation_leaks_where_both_shares_pass_through_one_register(tmp_path, cc):
    result = power(EXAMPLES / "masked.c", tmp_path, "--traces", 2000, "--cc", cc, "--json")
    assert result.returncode == 1
    rows = json.loads(result.stdout)["rows"]
    row = next(each for each in rows if each["registers"][0] == "writeback0.value1_0")
    assert row["instruction"].startswith("lw t1, 4(") and row["source_line"] == "masked.c:17"
    assert row["after"].startswith("lw t0, 0(")


@pytest.mark.parametrize("traces", [2000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_the_mended_operation_passes(tmp_path, cc, traces):
    result = power(EXAMPLES / "mended.c", tmp_path, "--traces", traces, "--cc", cc)
    assert result.returncode == 0, result.stdout
    assert "No leak found" in result.stdout and "no proof about silicon" in result.stdout


def perform(text, config, experiment):
    run_image(Sampler(config, experiment), compiled(text, config), Console())


ASSEMBLY = """#include <pqcore.h>
    .globl main
main:
    la s0, words; li s1, 4
    {}
    li a0, 0
    tail exit
    .data
    .balign 4
words: .word 0, 0
"""


@pytest.mark.parametrize("preset", ["pqvalue", pytest.param("max", marks=pytest.mark.slow)])
@pytest.mark.parametrize("before", ["", "nop;"])
def test_a_mark_takes_effect_between_the_store_before_it_and_the_load_after_it(preset, before):
    body = f"""fence; {before} sw s1, 0(s0); PQ_SECRET(s0, s1); lw t0, 0(s0); sw t0, 4(s0)
        PQ_TRACE_START(); PQ_TRACE_STOP()"""

    def experiment(sampler, run):
        for is_fixed in (False, True, False):
            secret = sampler.take(Random(5), is_fixed=is_fixed).secret
            assert secret == (b"\4\0\0\0" if is_fixed else Random(5).randbytes(4))
            assert run.read(run.image.symbols["words"], 8) == 2 * secret

    perform(ASSEMBLY.format(body), Config.preset(preset), experiment)


@pytest.mark.parametrize(
    ("preset", "registers"),
    slow_unless(
        [("pqvalue", "ram")], [("pqvalue", "ram"), ("pqvalue", "flip-flops"), ("max", "ram")]
    ),
)
def test_each_stage_is_blamed_on_the_instruction_whose_data_it_takes(preset, registers):
    """The divider freezes the pipeline while the load's result is on its way."""
    body = """PQ_SECRET(s0, s1); PQ_TRACE_START()
        lw s2, 0(s0); fence; div zero, s1, s1; PQ_HINT_FENCES; PQ_TRACE_STOP()"""
    experiment = Experiment(traces=200, seed=1)
    perform(
        ASSEMBLY.format(body), Config.preset(preset, register_file=registers), experiment.perform
    )
    first_of = {}
    for leak in experiment.leaks:
        for register in leak.registers:
            first_of.setdefault(
                register.partition(".")[2], (register == leak.registers[0], leak.instruction)
            )
    assert any(name.startswith(("bank", "x")) for name in first_of)
    blamed = {instruction for is_first, instruction in first_of.values() if is_first}
    assert blamed == {"lw s2, 0(s0)"}
    assert first_of["read_data"][0]


@pytest.mark.slow
def test_the_threshold_allows_for_the_length():
    assert threshold(1, 10**6) == 4.5
    assert threshold(1000, 10**6) == pytest.approx(stats.norm.isf(0.5e-8), abs=0.01)
    rng, comparison = np.random.default_rng(1), Comparison((200_000,))
    for number in range(200):
        comparison.add(rng.binomial(32, 0.5, 200_000).astype(np.uint32), is_fixed=number % 2)
    assert 4.5 < abs(comparison.t).max() < threshold(200_000, 200)


def test_a_suspect_that_the_second_set_does_not_confirm_is_no_leak(monkeypatch):
    monkeypatch.setattr("pqcore.leak.power.experiment.threshold", lambda *_: 1.0)
    body = "PQ_SECRET(s0, s1); PQ_TRACE_START(); " + "PQ_MASK(s0, s1); lw t0, 0(s0); " * 40
    experiment = Experiment(traces=100, seed=1)
    perform(
        ASSEMBLY.format(f"{body} PQ_TRACE_STOP()"), Config.preset("pqvalue"), experiment.perform
    )
    assert experiment.unconfirmed > len(experiment.leaks)
    assert all(each.t * each.t_again > 1 for each in experiment.leaks)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("for (int n = key & 3; n--;) sink = n;", "in another"),
        ("if (key & 1) return 0;", "never ended"),
    ],
)
def test_a_region_whose_length_varies_is_a_timing_leak(write, tmp_path, body, words):
    code = PROGRAM.format(f"PQ_SECRET(&key, 4); PQ_TRACE_START(); {body} PQ_TRACE_STOP();")
    result = power(write("varies.c", code), tmp_path, "--save", "out")
    assert result.returncode == 1
    assert result.stdout.startswith("Timing leak") and words in result.stdout
    assert not list(tmp_path.glob("out/*"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("", "has no mark"),
        ("PQ_SECRET(&key, 4);", "before it had marked a region"),
        (f"PQ_MASK(&mask, 4); {REGION}", "marked no secret"),
        (f"PQ_SECRET(&key, 4); PQ_TRACE_START(); {REGION}", "a second region"),
        (f"PQ_SECRET(&key, 4); for (int n = 0; n < 2; n++) {{ {REGION} }}", "a second region"),
        (f"static const int k = 1; PQ_SECRET(&k, 4); {REGION}", "Leave out the const"),
        (f"PQ_SECRET(0, 4); {REGION}", "not all in RAM"),
        (f"PQ_SECRET(&key, 4); sink = getchar(); {REGION}", "Read all the input first"),
        (
            "PQ_SECRET(&key, 4); PQ_TRACE_START(); while (sink++ < 300000); PQ_TRACE_STOP();",
            "limit is 1,000,000",
        ),
    ],
)
def test_a_bad_program(write, tmp_path, body, words):
    assert_refused(power(write("bad.c", PROGRAM.format(body)), tmp_path, input="x"), words)


@pytest.mark.slow
def test_the_time_that_the_set_up_takes_is_no_leak_of_the_region(write, tmp_path):
    body = "PQ_SECRET(&key, 4); for (int n = key & 7; n--;) sink = 1; sink = 1; "
    code = PROGRAM.format(body + "PQ_TRACE_START(); sink = 2; PQ_TRACE_STOP();")
    result = power(write("a.c", code), tmp_path, "--traces", 400)
    assert result.returncode == 0, result.stdout


def test_bad_options(write, tmp_path):
    source = EXAMPLES / "unmasked.c"
    assert_refused(power(source, tmp_path, "--traces", 3), "too few", "from 100")
    assert_refused(power(source, tmp_path, "--engine", "model"), "compiled engine")
    mine = write("tvla.png", b"\x89PNG of my own")
    assert_refused(power(source, tmp_path), "tvla.png exists")
    assert mine.read_bytes() == b"\x89PNG of my own"
