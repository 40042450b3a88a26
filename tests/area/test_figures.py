"""Areas and delays of netlists that are small enough to work out on paper."""

import csv
import re

import pytest
from cell_libraries import small_library
from support import ROOT

from pqcore import Config, PqcoreError
from pqcore.area.library import read_library
from pqcore.area.measure import area_of
from pqcore.area.parts import Design, Part, design_of
from pqcore.area.report import Report
from pqcore.area.synthesis import MEMORY, Instance, Netlist

LIBRARY = read_library(small_library())
FIRST, SECOND = Part("first", "pipeline"), Part("second", "unit")


def cell(kind, part, **pins):
    return Instance(kind, kind, part, {pin: [net] for pin, net in pins.items()}, {})


@pytest.fixture
def area():
    """A flip-flop, an inverter, a NAND with both inputs on it, a flip-flop. A memory is beside."""
    shape = {"SIZE": "10000", "WIDTH": "1000", "RD_PORTS": "10", "WR_PORTS": "1"}
    instances = [
        cell("nand", SECOND, A=4, B=4, Y=5),
        cell("dff", FIRST, C=2, D="0", Q=3),
        cell("inv", FIRST, A=3, Y=4),
        cell("dff", SECOND, C=2, D=5, Q=6),
        Instance("units.2_second.inner.words", MEMORY, SECOND, {"WR_DATA": [6]}, shape),
    ]
    return area_of(Design("", {FIRST: [], SECOND: []}), Netlist(instances, {"clk": [2]}), LIBRARY)


def test_each_part_has_its_own_cells_and_a_memory_has_no_area(area):
    keys = ("name", "area_um2", "gate_equivalents", "cells", "flip_flops", "memory_bits")
    assert [tuple(row[key] for key in keys) for row in area.rows] == [
        ("first", 17, 6, 2, 1, 0),
        ("second", 18, 6, 2, 1, 128),
        ("total", 35, 12, 4, 2, 128),
    ]
    (memory,) = area.memories
    assert list(memory.values()) == ["second", "inner.words", 16, 8, 128, 2, 1]


def test_the_delay_follows_edges_loads_and_slews(area):
    falling_q, rising_inverter, falling_nand, setup = 200 + 10, 30 + 20 + 2, 10 + 20 + 2, 7
    assert area.total["delay_ns"] == (falling_q + rising_inverter + falling_nand + setup) / 1000
    assert area.longest_path == ["first", "second"]


def test_a_loop_has_no_delay():
    ring = Netlist([cell("inv", FIRST, A=2, Y=3), cell("inv", SECOND, A=3, Y=2)], {})
    with pytest.raises(PqcoreError, match="a loop of gates through first, second"):
        area_of(Design("", {}), ring, LIBRARY)


def test_a_name_stays_text_in_csv(area, tmp_path):
    Report([(Config.preset("rv32im", name="=1+1, é"), area)], LIBRARY).save_csv(tmp_path / "a.csv")
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text(encoding="utf-8").splitlines()))
    assert (rows[-1]["config"], rows[-1]["gate_equivalents"]) == ("'=1+1, é", "12")


@pytest.mark.slow
def test_every_part_of_the_widest_core_has_a_row_that_the_docs_explain():
    design = design_of(Config.preset("btf", extensions=["nttcop"]))
    parts = re.findall(r"^module \\(top\.[a-z][^.\s]*)$", design.rtlil, re.MULTILINE)
    counted = [module for modules in design.modules.values() for module in modules]
    assert len(parts) > 20 and set(parts) <= set(counted) and len(counted) == len(set(counted))
    assert len(design.modules[Part("forwarding", "pipeline")]) == 5
    page = (ROOT / "docs/area.md").read_text(encoding="utf-8")
    assert all(f"`{part.name}`" in page for part in design.modules if part.kind == "pipeline")


@pytest.mark.parametrize("name", ["total", "fetch", "multiplier"])
def test_an_extension_cannot_take_the_name_of_another_row(name, write):
    text = (ROOT / "examples/hamming.py").read_text(encoding="utf-8")
    path = write("mine.py", text.replace('Extension("hamming"', f'Extension("{name}"'))
    design = design_of(Config.preset("rv32im", extensions=[path]))
    assert design.modules[Part(f"{name} (unit)", "unit")] == [f"top.units.2_{name}"]
