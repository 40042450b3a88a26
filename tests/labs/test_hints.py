"""Each slip that a beginner makes gets a hint that leads to its fix."""

import re
from random import Random

import pytest
from support import ROOT

from pqcore import PqcoreError
from pqcore.labs import Work, catalogue

SOLUTION = (ROOT / "solutions/1-arithmetic/arithmetic.py").read_text(encoding="utf-8")
SUM = "m.d.comb += self.out.eq(Mux(total >= self.q, total - self.q, total))"
TOTAL = "total = self.a + self.b"


@pytest.fixture
def work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Work(Random(1), None)


def check(work, write, name, right, wrong):
    assert right in SOLUTION
    write("arithmetic.py", SOLUTION.replace(right, wrong, 1))
    catalogue.find("arithmetic").checks.functions[name](work)


# The check, a change to lab 1's solution, and the hint.
SLIPS = {
    "assigned": ("add", SUM, "self.out = Mux(total >= self.q, total - self.q, total)", r"with a = 0, b = 1 gives out = 0, not 1.\nIn ModAdd: `self.out = ...`.*m.d.comb \+= self.out.eq"),
    "assigned_in_a_part": ("cooley_tukey", SUM, "self.out = total", "In ModAdd: `self.out = ...`"),
    "assigned_to_a_part": ("cooley_tukey", "m.d.comb += product.x.eq(self.b * self.z)", "product.x = self.b", r"in CooleyTukey: `part.x = ...` .* of Barrett"),
    "no_submodule": ("cooley_tukey", "m.submodules.sub = sub", "sub", r"py:68, in CooleyTukey: this ModSub is not in the circuit.*m.submodules"),
    "no_return": ("add", "return m", "", "py:15, in ModAdd: .*`return m`"),
    "no_return_in_a_part": ("gentleman_sande", "return m", "", "in ModAdd: .*`return m`"),
    "no_comb": ("add", SUM, SUM.removeprefix("m.d.comb += "), r"py:18, in ModAdd: .*Put `m.d.comb \+=`"),
    "if": ("cooley_tukey", "Mux(total >= self.q, total - self.q, total)", "total if total < self.q else total - self.q", "py:18, in ModAdd: Python's `if`.*Mux"),
    "one_bit": ("add", TOTAL, "total = Signal(); m.d.comb += total.eq(self.a + self.b)", "`total` is too narrow: it has 1 bit"),
    "narrow": ("add", TOTAL, "total = Signal(len(self.a)); m.d.comb += total.eq(self.a + self.b)", r"a = 1664, b = 3328 .*\n.*in ModAdd: `total` is too narrow: its 12 bits turn 4992 into 896"),
    "unsigned": ("sub", "difference = self.a - self.b", "difference = Signal(24); m.d.comb += difference.eq(self.a - self.b)", "`difference` is unsigned: its 24 bits turn -1 into"),
    "wrong_part": ("cooley_tukey", "Mux(rest >= self.q, rest - self.q, rest)", "rest", r"CooleyTukey\(\d+\) with a = .*\nThe fault is in Barrett.* with x = \d+ gives[^\n]*$"),
    "misused_part": ("cooley_tukey", "add.b.eq(product.out)", "add.b.eq(self.b * self.z + 4000)", "in CooleyTukey: this part is used as ModAdd.*must be below 3329"),
    "wrong_wiring": ("cooley_tukey", "sub.b.eq(product.out)", "sub.b.eq(self.b)", r"^CooleyTukey[^\n]*b_out[^\n]*$"),
    "open_input": ("cooley_tukey", "sub.a.eq(self.a), ", "", "nothing drives input a of this ModSub"),
    "open_output": ("cooley_tukey", ", self.b_out.eq(sub.out)", "", "CooleyTukey never drives b_out"),
    "backwards": ("cooley_tukey", "self.b_out.eq(sub.out)", "sub.out.eq(self.b_out)", "driven from two places"),
    "loop": ("barrett", "rest.eq(self.x - quotient * self.q)", "rest.eq(rest - self.q)", "computed from itself"),
    "divider": ("cooley_tukey", SUM, "m.d.comb += self.out.eq(total % self.q)", "py:18, in ModAdd: .*divider"),
    "register": ("cooley_tukey", SUM, SUM.replace("comb", "sync"), "in ModAdd: .*register"),
    "float": ("barrett", "2**shift // self.q", "2**shift / self.q", "in Barrett: .*use `//`"),
    "slash": ("barrett", ">> shift", "/ 2**shift", "in Barrett: .*`>> k`"),
    "equals": ("add", SUM, "m.d.comb += self.out == total", "not `==`"),
    "no_plus": ("add", SUM, SUM.replace("+=", "="), r"write `\+=`"),
    "no_port": ("add", '"a": In(width), "b": In(width), "out": Out(width)})', '"left": In(width), "b": In(width), "out": Out(width)}); self.a = self.left', "lost its port a"),
    "no_import": ("add", "Module, Mux,", "Module,", "from amaranth import Mux"),
}  # fmt: skip


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_in_a_circuit(slip, work, write):
    *change, hint = SLIPS[slip]
    with pytest.raises(PqcoreError, match=hint):
        check(work, write, *change)


def test_a_stray_line_in_a_circuit_that_works_costs_nothing(work, write):
    assert check(work, write, "add", TOTAL, f"{TOTAL}; self.out.eq(0); ModSub(3)") is None


UNIT = """
from amaranth import Module, Signal
from pqcore import Extension, Instruction, PureUnit

class Xor(PureUnit):
    def elaborate(self, platform):
        m, (a, b) = Module(), self.sources
        {}

xor = Instruction("my.xor", opcode=0x7B, funct3=0, funct7=0, reference=lambda a, b: a ^ b)
extension = Extension("my", [xor], unit=Xor)
"""


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ("self.results[0] = a ^ b; return m", r"^wrong\nIn Xor: `self.results\[0\] = ...`"),
        ("m.d.comb += self.results[0].eq(a ^ b)", "^unit.py:6, in Xor: .*`return m`"),
        ("m.d.comb += self.results[0].eq(a if b else 0); return m", "in Xor: Python's `if`"),
        ("x = Signal(); m.d.comb += [x.eq(a), self.results[0].eq(x)]; return m", "too narrow"),
        ("m.d.comb += self.results[0].eq(a); return m", "^wrong$"),
    ],
)
def test_a_slip_in_a_unit(body, hint, work, write):
    write("unit.py", UNIT.format(body))
    with pytest.raises((PqcoreError, AssertionError), match=hint):
        with work.hints_for(work.module("unit.py").extension.make_unit):
            raise AssertionError("wrong")


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("72.5", "for 72.5%, write 0.725"),
        ("72.5%  # of all", "for 72.5%, write 0.725"),
        ('"72 %"', "for 72%, write 0.72"),
        ("0,72", "a point before the decimals"),
        (".72", "Write 0.72"),
        ("0.72 cycles", "the number alone: 0.72"),
        ('"0.72"', "no quotes"),
        ("-1", "from 0 to 1"),
        ("", "not valid TOML"),
    ],
)
def test_a_slip_in_an_answer(text, hint, work, write):
    write("answers.toml", f"other = 3\r\nshare = {text}\r\n")
    with pytest.raises(PqcoreError, match=re.escape(hint)):
        work.fraction("share")


def test_a_fraction(work, write):
    write("answers.toml", "Share = 0.72")
    assert work.fraction("share") == 0.72
