"""The timing model's knobs, and its reasons."""

import pytest
from support import ROOT, assert_refused, cli, engine_for, presets, trace

from pqcore import Config, Machine, PqcoreError
from pqcore.bench import cpi, ntt
from pqcore.sim.console import Console
from pqcore.sim.engines import run_image
from pqcore.sim.run import Disturbance
from pqcore.sim.stalls import Stalls
from pqcore.toolchain.compiler import find_compiler

BUTTERFLY = "pq.ct_btrfly_kyb a0, a1, a2"
LOOP = "li a0, 10; 1: addi a0, a0, -1; bnez a0, 1b"


def cycles(body, config, engine="model", **options):
    records, _ = trace(f"addi sp, sp, -16; fence; {body}; fence", config, engine, **options)
    return records[-1].cycle - records[1].cycle - 1


def followed(image, config, disturbance=None):
    stalls = Stalls(config)

    def prepare(run):
        run.disturbance = disturbance or run.disturbance
        run.observe(stalls.follow(run))

    return run_image(engine_for(config, "compiled"), image, Console(), prepare=prepare), stalls


@pytest.mark.parametrize("suite", [ntt, pytest.param(cpi, marks=pytest.mark.slow)])
@pytest.mark.parametrize("preset", presets(quick=["btf", "nttcop"]))
def test_every_cycle_of_the_benchmarks_is_predicted(preset, suite):
    config = Config.preset(preset)
    run, stalls = followed(suite.firmware(config, find_compiler()), config)
    assert stalls.divergence is None
    assert sum(stalls.cycles().values()) == run.cycles


def test_a_divergence_names_the_first_instruction():
    config = Config.preset("pqvalue")
    run, stalls = followed(
        ntt.firmware(config, find_compiler()), config, Disturbance(wait_states=1)
    )
    assert " lw " in stalls.divergence or " sw " in stalls.divergence
    assert stalls.cycles()["unexplained"] > 0
    assert sum(stalls.cycles().values()) == run.cycles


@pytest.mark.parametrize(
    ("knobs", "body", "expected"),
    [
        ({"latency.load": 4}, "lw a0, 0(sp); mv a1, a0", 5),
        (
            {"latency": {"multiplier": 1, "mulh": 5}},
            "mul a0, a1, a2; mulh a0, a0, a0; mv a1, a0",
            7,
        ),
        ({"latency.div": 10}, "div a0, a1, a2; nop", 10),
        ({"jump_penalty": 3}, LOOP, 21 + 9 * 3),
        ({"predicts": True}, LOOP, 21 + 1),
        ({"redirect_penalty": 0}, "csrw mscratch, a0", 1),
        ({"read_ports": 2}, f"{BUTTERFLY}; nop", 3),
        ({"wait_states": 2}, "lw a0, 0(sp); sw a1, 0(sp)", 6),
        ({"pairs": ["alu+alu"], "read_ports": 4}, "add a0, a1, a2; add a3, a1, a2; nop; nop", 2),
        ({"pairs": ["alu+alu"]}, "add a0, a1, a2; add a3, a1, a2", 2),
        ({"pairs": "alu+branch"}, "bnez x0, 1f; nop; bnez x0, 1f; 1:", 2),
    ],
)
def test_knob(knobs, body, expected):
    assert cycles(body, Config.preset("pqvalue", model=knobs)) == expected


def test_wait_states_are_those_of_the_rtl():
    body = f"lw a0, 0(sp); {BUTTERFLY}; sw a2, 4(sp); sw a1, 0(sp); {LOOP}"
    slow = cycles(body, Config.preset("max"), "compiled", disturbance=Disturbance(wait_states=3))
    assert slow == cycles(body, Config.preset("max", model={"wait_states": 3}))
    assert slow > cycles(body, Config.preset("max"))


def test_knobs_survive_a_config_file(write):
    text = 'base = "btf"\n[Model]\npairs = ["ALU+alu"]\nlatency.btf.ct = 2\nlatency.btf.gs = 3\n'
    config = Config.load(write("wide.toml", text))
    assert [config.latencies[f"btf.{name}"] for name in ("ct", "gs", "mm")] == [2, 3, 5]
    assert Config.load(write("again.toml", config.to_toml())) == config


@pytest.mark.parametrize(
    ("knobs", "words"),
    [
        ({"wait_state": 1}, "Did you mean 'wait_states'"),
        ({"wait_states": -1}, "from 0 to"),
        ({"latency.mull": 2}, "Did you mean 'mul'"),
        ({"pairs": ["alu"]}, "two groups"),
        ({"pairs": ["alu+lod"]}, "Did you mean 'load'"),
        ({"predicts": 1}, "true or false"),
        (3, "table of knobs"),
    ],
)
def test_bad_knob(knobs, words):
    with pytest.raises(PqcoreError, match=words):
        Config.preset("rv32im", model=knobs)


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_rtl_engines_refuse_a_knob(engine):
    with pytest.raises(PqcoreError, match=r"model\.wait_states.*--engine model"):
        Machine(Config.preset("rv32im", model={"wait_states": 1}), engine=engine).execute(
            "add", 1, 2
        )


@pytest.mark.parametrize("command", [["build", "--board", "ulx3s"], ["generate"]])
def test_builds_refuse_a_knob(command, tmp_path):
    result = cli(*command, "--out", tmp_path / "out", "--set", "model.jump_penalty=0")
    assert_refused(result, "model.jump_penalty", "--engine model")


def test_run_gives_reasons(tmp_path):
    log = tmp_path / "hello.log"
    result = cli("run", ROOT / "examples/hello.c", "--config", "max", "--stalls", "--log", log)
    assert "load result" in result.stderr and "a pair" in result.stderr
    assert "differs" not in result.stderr
    assert "(paired)" in log.read_text() and "+1 load result" in log.read_text()
