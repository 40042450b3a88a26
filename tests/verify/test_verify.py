"""`pqcore verify` passes a right core, and explains a wrong one."""

import json
import shlex
from dataclasses import replace

import pytest
from support import ROOT, cli, engine_for, presets

from pqcore import Config
from pqcore.errors import PqcoreError
from pqcore.isa.privileged import Csr
from pqcore.isa.rv32i import RV32I
from pqcore.sim.compiled_engine import CompiledEngine
from pqcore.sim.record import INTERRUPT_BIT
from pqcore.sim.run import Disturbance
from pqcore.soc.memories import memories_for
from pqcore.verify import program
from pqcore.verify.campaign import Campaign
from pqcore.verify.coverage import Coverage
from pqcore.verify.generate import generate
from pqcore.verify.lockstep import compare
from pqcore.verify.program import DATA, Program

RV32IM = Config.preset("rv32im")


@pytest.mark.parametrize("preset", presets(quick=["rv32im", "pqvalue", "btf", "nttcop"]))
def test_preset_agrees_and_everything_is_reached(preset):
    campaign = Campaign(engine_for(Config.preset(preset), "compiled"))
    has_many_units = preset in ("horcrux", "mid", "max")
    instructions = 200_000 if has_many_units else 60_000
    assert campaign.run(seed=1, instructions=instructions) is None
    assert 0 < campaign.timed_instructions < campaign.instructions
    # With the Keccak unit, every distance would take millions.
    reached = any if preset in ("small", "mid", "max") else all
    assert all(map(reached, campaign.coverage.hazards.values()))
    assert all(campaign.coverage.traps.values())
    assert all(campaign.coverage.pairs.values())
    assert campaign.coverage.never_retired == []


@pytest.mark.parametrize(
    ("preset", "icache", "tcm"),
    [
        ("rv32im", 256, 0),
        pytest.param("btf", 1024, 1024, marks=pytest.mark.slow),
        *(
            pytest.param(*each, marks=[pytest.mark.slow, pytest.mark.thorough])
            for each in [("max", 16384, 0), ("nttcop", 0, 2048), ("small", 4096, 4096)]
        ),
    ],
)
def test_the_generated_core_behind_waits_and_errors(preset, icache, tcm):
    config = Config.preset(preset)
    memories = memories_for(config, icache=icache, tcm=tcm, tcm_port=bool(tcm))
    campaign = Campaign(CompiledEngine(config, memories))
    count = 800_000 if preset == "max" else 60_000  # it has many more kinds of pair
    assert campaign.run(seed=1, instructions=count) is None
    traps = campaign.coverage.traps
    assert all(traps.values()) and all(campaign.coverage.pairs.values())
    # The programs' own faults are rare beside the random errors, which only dbus can get.
    assert tcm or traps["store fault"] > 5 * traps["ecall"]


@pytest.mark.slow
@pytest.mark.parametrize("slices", [4, 16])
def test_the_widths_of_keccak_that_no_preset_has(slices):
    config = RV32IM.with_settings(extensions=["keccak"], keccak={"slices": slices})
    campaign = Campaign(engine_for(config, "compiled"))
    assert campaign.run(seed=1, instructions=60_000) is None
    assert campaign.timed_instructions and campaign.coverage.never_retired == []


@pytest.mark.parametrize(
    "settings",
    [
        {"pairing": "loads", "ram_size": "4K"},
        pytest.param(
            {"pairing": "loads+stores", "extensions": ["nttcop", "btf"]},
            marks=[pytest.mark.slow, pytest.mark.thorough],
        ),
    ],
)
def test_options_combine(settings):
    campaign = Campaign(engine_for(RV32IM.with_settings(**settings), "python"))
    assert campaign.run(seed=1, instructions=10_000) is None
    assert campaign.coverage.pairs and all(campaign.coverage.pairs.values())


@pytest.mark.slow
def test_a_core_without_a_timer():
    campaign = Campaign(engine_for(Config.preset("rv32im", trim=["timer"]), "python"))
    assert campaign.run(seed=1, instructions=25_000) is None
    assert campaign.coverage.traps["external interrupt"]
    assert "timer interrupt" not in campaign.coverage.traps


@pytest.mark.slow
def test_outside_stateful_unit_in_the_smallest_ram():
    extension = ROOT / "examples/accumulator.py"
    result = cli(
        "verify", "--extension", extension, "--set", "ram_size=4K", "--engine", "python", "--json"
    )
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert (report["mismatch"], report["timed_instructions"]) == (None, 0)
    assert not {"acc.add", "acc.take"} & set(report["never_retired"])


WRONG = """
from amaranth import Module
from pqcore import Extension
from pqcore import Instruction
from pqcore import PureUnit

class Average(PureUnit):
    def elaborate(self, platform):
        m = Module()
        m.d.comb += self.results[0].eq((self.sources[0] + self.sources[1])[1:32])  # drops the carry
        return m

record = Instruction("average", opcode=0x7B, funct3=0, funct7=0, reference=lambda a, b: (a + b) // 2)
extension = Extension("average", [record], unit=Average)
"""


def test_mismatch_leaves_a_small_program_that_runs_again(write, tmp_path):
    write("my unit.py", WRONG)
    mine = write("out/mismatch-1.toml", "mine")
    options = ["--config", "rv32im", "--extension", "my unit.py", "--engine", "python"]
    first = cli("verify", *options, "--out", "out", cwd=tmp_path)
    assert first.returncode == 1, first.stderr
    (line,) = (line for line in first.stderr.splitlines() if line.startswith("mismatch ("))
    assert "seed 1" in line and "pc 0x8000" in line and ": average " in line and "result in" in line
    assert mine.read_text() == "mine"
    assert len(program.load(tmp_path / "out/mismatch-1-2.toml").words) < 8

    again = cli(*shlex.split(first.stderr.splitlines()[-1].replace("\\", "/"))[1:], cwd=tmp_path)
    assert again.returncode == 1
    assert line.partition(" at ")[2] in again.stderr


@pytest.mark.parametrize("text", ["", "code = [1]\ndata = 'xy'", "code = 3"])
def test_other_files_are_not_replayed(write, text):
    with pytest.raises(PqcoreError, match="not a program"):
        program.load(write("x.toml", text))


def test_saved_program_is_the_same(tmp_path):
    made = generate(RV32IM, 2)
    loaded = program.load(program.save(made, RV32IM, tmp_path, "p"))
    assert loaded == replace(made, pieces=[made.words])


def of_words(*words):
    return Program([list(words)], bytes(DATA.size), Disturbance())


def test_hang_is_a_mismatch():
    outcome = compare(engine_for(RV32IM, "compiled"), of_words(RV32I["wfi"].encode()))
    assert (outcome.mismatch.kind, outcome.mismatch.instruction) == ("hang", "wfi")


class Tampered:
    """The real RTL, with its records or its run falsified."""

    def __init__(self, change):
        self.config, self.memories, self._change = RV32IM, None, change

    def run(self, run):
        check = run.observer
        run.observer = lambda record: check(self._change(record, run) or record)
        engine_for(RV32IM, "compiled").run(run)


def enabling(line):
    return of_words(
        RV32I["addi"].encode(1, rd=1),
        RV32I["slli"].encode(line, rd=1, rs1=1),
        RV32I["csrrw"].encode(Csr.MIE, rs1=1),
        RV32I["csrrsi"].encode(Csr.MSTATUS, rs1=8),
        *[RV32I["addi"].encode()] * 20,
    )


def timer_interrupt(record, run):
    return record._replace(trap=1, cause=INTERRUPT_BIT | 7) if record.cycle > 20 else None


def external_line_high(record, run):
    run.external_edges[:] = [0]


@pytest.mark.parametrize(
    ("line", "change", "words"),
    [
        (3, timer_interrupt, "not enabled"),
        (7, timer_interrupt, "not pending"),
        (11, external_line_high, "ignored the external"),
        (3, lambda record, run: record._replace(cycle=record.cycle + 1), "cycle is"),
        (3, lambda record, run: run.write(DATA.base + 8, b"x"), "[0x80000008]"),
    ],
)
def test_each_check_can_fail(line, change, words):
    assert words in compare(Tampered(change), enabling(line)).mismatch.difference


def test_coverage_counts_distances():
    addi, mul = RV32I["addi"], next(i for i in RV32IM.instructions if i.mnemonic == "mul")
    words = [mul.encode(rd=1, rs1=5, rs2=6), addi.encode(rd=2, rs1=7), addi.encode(rd=2, rs1=1)]
    coverage = Coverage(RV32IM)
    coverage.add(compare(engine_for(RV32IM, "compiled"), of_words(*words)).records)
    assert {kind: counts[:2] for kind, counts in coverage.hazards.items() if any(counts)} == {
        "read after multiplier": [0, 1],
        "read as rs1": [0, 1],
        "write after alu": [1, 0],
    }


@pytest.mark.parametrize(
    "preset",
    [
        pytest.param("rv32im", marks=pytest.mark.slow),
        pytest.param("pqvalue", marks=pytest.mark.slow),
        pytest.param("btf", marks=pytest.mark.slow),
        pytest.param("max", marks=[pytest.mark.slow, pytest.mark.thorough]),
    ],
)
def test_the_register_file_of_flip_flops(preset, tmp_path):
    result = cli("verify", "--config", preset, "--set", "register_file=flip-flops", cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
