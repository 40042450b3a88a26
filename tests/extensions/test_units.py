"""Which circuits a unit may be, and what becomes of its Print and Assert."""

import logging

import pytest
from support import trace

from pqcore import Config, Machine, PqcoreError, modular_extension

pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")

TEMPLATE = """\
from amaranth import *
from amaranth.lib.memory import Memory
from pqcore import *
class U({kind}):
    def elaborate(self, platform):
        m, (a, b), (out,) = Module(), self.sources, self.results
        r = Signal(64)
        {body}
        return m
record = Instruction("foo", opcode=0x7B, funct3=0, funct7=9, reference=lambda a, b: a)
extension = Extension("e", [record], unit=U, latency={latency})
"""


@pytest.fixture
def config_of(write):
    def config_of(body, latency, kind="PureUnit"):
        text = TEMPLATE.format(kind=kind, body=body.replace("\n", "\n        "), latency=latency)
        return Config.preset("rv32im", extensions=[write("Zoë Li/e.py", text)])

    return config_of


@pytest.mark.parametrize(
    ("body", "latency"),
    [
        ("m.d.comb += out.eq(42)", 1),
        ("m.d.comb += out.eq(0)", 1),
        ("with m.If(b[0]): m.d.sync += out.eq(a)", 2),
        ("with m.Switch(b):\n with m.Case(1): m.d.sync += out.eq(a)", 2),
        ("m.d.sync += out.eq(Mux(b[0], a, out))", 2),
        ("m.d.sync += r.eq(Cat(a, r))\nm.d.comb += out.eq(r[32:])", 3),
        ("m.d.sync += r.eq(r << 32 | a)\nm.d.comb += out.eq(r >> 32)", 3),
        (
            "m.submodules.rom = rom = Memory(shape=32, depth=4, init=[1, 2, 3, 4])\n"
            "port = rom.read_port()\nm.d.comb += [port.addr.eq(a), out.eq(port.data)]",
            2,
        ),
    ],
)
def test_pipelines_are_accepted(config_of, body, latency):
    config_of(body, latency)


@pytest.mark.parametrize("latency", range(1, 9))
def test_the_modular_unit_is_a_pipeline(latency):
    moduli = {"f": 12289, "g": 7681}
    Config(extensions=[modular_extension("m", moduli, opcode=0x7B, latency=latency)])


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("r.eq(a)", r"from sources\[0\] to results\[0\], but the unit has 1"),
        ("r.eq(r + 1)", r"register at .*e\.py:\d+ is computed from its own past"),
        ("r.eq(Mux(r[0], 0, 1))", "its own past"),
        ("r.eq(r.rotate_left(1))", "its own past"),
    ],
)
def test_a_longer_path_and_state_are_refused(config_of, statement, words):
    with pytest.raises(PqcoreError, match=words):
        config_of(f"m.d.sync += {statement}\nm.d.comb += out.eq(r ^ a ^ b)", 1)


@pytest.mark.parametrize(
    "waiting",
    [
        "m.d.sync += r.eq(r + 1)\nm.d.comb += self.ready.eq(r > 2048)",
        "m.d.sync += r.eq(self.valid & ~self.ready)\nm.d.comb += self.ready.eq(r)",
    ],
)
def test_ready_may_come_late(config_of, waiting):
    answer = "m.d.sync += [out.eq(a), self.done.eq(self.valid & self.ready)]"
    config_of(f"{waiting}\n{answer}", 2, "StatefulUnit")


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["python", pytest.param("compiled", marks=pytest.mark.thorough)])
def test_print_goes_to_standard_error_and_assert_ends_the_run(config_of, capfd, engine):
    body = (
        'with m.If(self.valid): m.d.sync += [Print("saw", a), Assert(a != 5, Format("is {}", a))]\n'
        'm.d.sync += [out.eq(a), self.done.eq(self.valid)]\nprint("elaborating")'
    )
    machine = Machine(config_of(body, 2, "StatefulUnit"), engine=engine)
    assert machine.execute("foo", 7, 0) == (7,)
    output, errors = capfd.readouterr()
    assert output == ""
    assert "elaborating" in errors
    assert [line for line in errors.splitlines() if "saw" in line] == ["saw 7"]
    with pytest.raises(PqcoreError, match=r"Zoë Li.e\.py:8: Assertion violated: is 5$"):
        machine.execute("foo", 5, 0)


@pytest.mark.parametrize("engine", ["python", pytest.param("compiled", marks=pytest.mark.slow)])
def test_an_assert_alone_is_checked_by_the_fast_simulator(config_of, caplog, engine):
    caplog.set_level(logging.INFO, logger="pqcore")
    body = (
        'with m.If(self.valid): m.d.sync += Assert(a != 5, Format("{:#x} {}", a, b.as_signed()))\n'
        "m.d.sync += [out.eq(a), self.done.eq(self.valid)]"
    )
    machine = Machine(config_of(body, 2, "StatefulUnit"), engine=engine)
    assert machine.execute("foo", 7, 0) == (7,)
    with pytest.raises(PqcoreError, match=r"Zoë Li.e\.py:8: Assertion violated: 0x5 -3$"):
        machine.execute("foo", 5, -3)
    assert "since the design has" not in caplog.text


PROMPT = "class Prompt(StatefulUnit): is_prompt = True\n"
AT_ONCE = "m.d.sync += [out.eq(a), self.done.eq(self.valid)]"


def with_prompt_unit(write, body, latency=2):
    text = TEMPLATE.format(kind="Prompt", body=body, latency=latency)
    path = write("e.py", text.replace("class U(", f"{PROMPT}class U("))
    return Config.preset("rv32im", extensions=[path], pairing="general")


def test_a_prompt_unit_pairs(write):
    config = with_prompt_unit(write, AT_ONCE)
    records, _ = trace("li a0, 3; fence; foo a1, a0, a0; li a2, 1; mv a3, a1", config, "python")
    foo, beside, user = records[2:]
    assert (beside.cycle, user.cycle, user.result0) == (foo.cycle, foo.cycle + 2, 3)


@pytest.mark.parametrize(("latency", "words"), [(2, "`done`"), (3, "leave out latency")])
def test_a_prompt_unit_that_answers_late_is_refused(write, latency, words):
    late = "m.d.sync += [out.eq(a), r.eq(self.valid), self.done.eq(r)]"
    with pytest.raises(PqcoreError, match=words):
        with_prompt_unit(write, late, latency)


@pytest.mark.parametrize("name", ["alu", "load"])
def test_an_extension_named_as_a_group_of_instructions_pairs_as_any_other(write, name):
    text = TEMPLATE.format(kind="PureUnit", body="m.d.comb += out.eq(a)", latency=1)
    path = write("e.py", text.replace('Extension("e"', f'Extension("{name}"'))
    timing = Config.preset("rv32im", extensions=[path], pairing="general").timing
    assert timing.may_pair("foo", "add") and timing.may_pair("foo", "lw")
    assert not timing.may_pair("foo", "mul") and not timing.may_pair("foo", "beq")
