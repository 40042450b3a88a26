"""Which circuits a unit may be, and what becomes of its Print and Assert."""

import pytest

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
@pytest.mark.parametrize("engine", ["python", "compiled"])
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
