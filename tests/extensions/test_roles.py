"""An instruction with a role: partial without a reference, and held to the role with one."""

import pytest
from amaranth import Module, Mux
from support import engine_for, slow_unless

from pqcore import Config, Domain, Extension, Instruction, Machine, PqcoreError, PureUnit, Role
from pqcore.isa.disassemble import identify
from pqcore.verify.campaign import Campaign
from pqcore.verify.generate import generate
from pqcore.verify.lockstep import compare

pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")

Q = 3329
ENCODING = {"opcode": 0x7B, "funct7": 0}
ADD = Instruction("q.add", **ENCODING, funct3=0, role=Role("add", Q))
CT = Instruction(
    "q.ct",
    **ENCODING,
    funct3=1,
    reads=["rs1", "rs2", "rd"],
    writes=["rs1", "rs2"],
    role=Role("ct", Q, factors=range(4096)),
)


class Narrow(PureUnit):
    """It reads 12 bits of each source, so on others it differs from the role."""

    wraps_at = Q

    def elaborate(self, platform):
        m = Module()
        a, b, z = (each[:12] for each in self.sources)
        b = Mux(self.runs("q.ct"), b * z % Q, b)
        m.d.sync += [
            self.results[0].eq(Mux(a + b >= self.wraps_at, a + b - Q, a + b)),
            self.results[1].eq(Mux(a < b, a - b + Q, a - b)),
        ]
        return m


class OffByOne(Narrow):
    wraps_at = Q + 1


CONFIG = Config(extensions=[Extension("narrow", [ADD, CT], unit=Narrow, latency=2)])


@pytest.mark.parametrize(
    "engine", slow_unless(["model", "python"], ["model", "python", "compiled"])
)
def test_a_partial_instruction_stops_outside_its_operands(engine, write):
    machine = Machine(CONFIG, engine=engine)
    assert machine.execute("q.add", Q - 1, 1) == (0,)
    assert machine.execute("q.ct", 0, 4095, 1) == (4095 - Q, 2 * Q - 4095)
    for sources, words in {
        ("q.add", Q, 0): r"\[0, 3329\), but a1 is 3329",
        ("q.add", 0, -1): r"\[0, 3329\), but a2 is -1",
        ("q.ct", 4095, 0, 0): r"\[0, 3329\), but a0 is 4095",
        ("q.ct", 0, 0, 4096): r"\[0, 4096\), but a2 is 4096",
    }.items():
        with pytest.raises(PqcoreError, match=f"undefined result mod 3329.*{words}"):
            machine.execute(*sources)
    source = write("f.c", "#include <pqcore.h>\nint f(int x) { return q_add(x, 1); }\n")
    with pytest.raises(PqcoreError, match=r"f\.c:2"):
        machine.call([source], "f", Q)


@pytest.mark.parametrize("pairing", slow_unless(["none"], ["none", "loads+stores"]))
def test_verify_keeps_mostly_to_its_operands_and_forgives_the_rest(pairing):
    config, defined = CONFIG.with_settings(pairing=pairing), []
    for seed in range(1, 4):
        outcome = compare(engine_for(config, "python"), generate(config, seed))
        assert outcome.finished and not outcome.mismatch
        for each in outcome.records:
            if not each.trap and (record := identify(each.word, [ADD, CT])):
                defined.append(record.role.is_defined_for(*record.arguments(each.word, each.ports)))
    assert 0.7 * len(defined) < sum(defined) < len(defined)


def test_verify_finds_a_fault_at_an_edge():
    config = Config(extensions=[Extension("wrong", [ADD, CT], unit=OffByOne, latency=2)])
    failure = Campaign(engine_for(config, "python")).run(seed=1, instructions=10_000)
    assert "0x00000d01 in the RTL and 0x00000000" in failure.mismatch.difference


def with_reference(reference, **more):
    record = Instruction("q.add", **ENCODING, funct3=0, reference=reference, **more)
    return Config(extensions=[Extension("e", [record, CT], unit=Narrow, latency=2)])


@pytest.mark.parametrize("rank", ["high", 0])
def test_a_rank_is_a_positive_number(rank):
    with pytest.raises(PqcoreError, match="rank is a whole number"):
        Role("add", Q, rank=rank)


def test_a_reference_must_agree_with_its_role():
    with_reference(lambda a, b: (a + b) % Q, role=Role("add", Q))
    words = (
        r"test_roles.py:\d+: .*operands 1, 3328 its reference gives 3329, .*add mod 3329, gives 0"
    )
    with pytest.raises(PqcoreError, match=words):
        with_reference(lambda a, b: a + b - Q * (a + b > Q), role=Role("add", Q))


@pytest.mark.parametrize("engine", ["model", "python"])
def test_a_domain_need_not_be_symmetric(engine):
    config = with_reference(lambda a, b: (a % 4096 + b % 4096) % Q, domain=Domain(Q, range(Q)))
    machine = Machine(config, engine=engine)
    assert machine.execute("q.add", Q, 1) == (1,)  # outside, but right
    with pytest.raises(PqcoreError, match=r"wrong residue .*\[0, 3329\), but a1 is -1"):
        machine.execute("q.add", -1, 1)


def test_a_domain_must_have_every_residue():
    with pytest.raises(PqcoreError, match="every residue"):
        Domain(Q, range(Q - 1))
