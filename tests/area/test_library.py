"""Reading liberty files, good and bad."""

import gzip

import pytest
from cell_libraries import CELLS, small_library
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, assert_refused, cli

from pqcore import PqcoreError
from pqcore.area import library
from pqcore.area.functions import truth_table
from pqcore.area.generic import FLIP_FLOP_TRANSISTORS, GATES, generic_library
from pqcore.area.liberty import LibertyError
from pqcore.area.library import load_library, read_library

TEXT = small_library()


@pytest.mark.parametrize(
    ("function", "meaning"),
    [
        ("(!((A B)+C))", lambda a, b, c: not (a and b or c)),  # noqa: RUF021
        ("A | B & C", lambda a, b, c: a or (b and c)),
        ("A * B ^ C", lambda a, b, c: a and b != c),
        ("(A+B)' !C", lambda a, b, c: not (a or b or c)),
        ("A & 1 | 0", lambda a, b, c: a),
    ],
)
def test_functions(function, meaning):
    rows = [meaning(row & 1, row >> 1 & 1, row >> 2) for row in range(8)]
    assert truth_table(function, "ABC") == sum(bool(x) << n for n, x in enumerate(rows))


@pytest.mark.parametrize("function", ["", "A &", "(A", "A)", "Z", "A % B", "(" * 5000])
def test_what_is_no_function(function):
    with pytest.raises(ValueError):
        truth_table(function, "AB")


def test_the_unit_of_area_is_the_smallest_nand_however_it_is_spelt():
    assert (read_library(TEXT).nand.name, read_library(TEXT).nand.area) == ("nand", 3)
    barred = TEXT.replace("area : 3;", "area : 3; dont_use : true;")
    assert read_library(barred).nand.name == "big_nand"
    assert "nand" not in read_library(barred).cells


def test_the_docs_give_the_built_in_cells():
    page, built_in = (ROOT / "docs/area.md").read_text(encoding="utf-8"), generic_library()
    sizes = {name: count for name, (_, count) in GATES.items()} | {"DFF": FLIP_FLOP_TRANSISTORS}
    for name, transistors in sizes.items():
        (line,) = (each for each in page.splitlines() if f"`{name}`" in each and each[0] == "|")
        assert line.endswith(f"| {transistors} | {built_in.cells[name].area / 4:g} |")


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "\r").encode(),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
    ],
    ids=["windows", "cr", "utf-16", "cp1252"],
)
def test_however_a_file_is_saved_yosys_gets_the_same(content, write):
    assert (
        load_library(write("Zoë Li/my cells.lib", content)).content()
        == read_library(TEXT).content()
    )


BAD = {
    "empty": ("", "is not a liberty library"),
    "verilog": ("module inv(input a); endmodule", "is not a liberty library"),
    "packed": (gzip.compress(TEXT.encode()), "is not a liberty library.* unpacked"),
    "no cells": ("library (x) { }", "no two-input NAND gate and no inverter"),
    "stray brace": (TEXT + "}", f"damaged at line {TEXT.count(chr(10)) + 1}"),
    "stray text": (TEXT.replace("vil :", "vil ="), "damaged at line 4, near 'vil ="),
    "area": (TEXT.replace("area : 15", "area : nan"), "cell dff: 'nan' is not a number"),
    "function": (TEXT.replace("A'", "Z'"), "cell inv: .* no function of its inputs"),
    "pin": (TEXT.replace('related_pin : "A"', 'related_pin : "Z"'), "no input 'Z'"),
    "table": (TEXT.replace('"0, 2"', '"0, 2, 4"'), "cell inv: its cell_rise table"),
    "unit": (TEXT.replace("1ps", "1s"), "time_unit '1s'"),
    "no delays": (TEXT.replace("cell_rise", "other"), "lacks cells .* tables of delays"),
    "deep": ("library (x) {" + "a () {" * 100_000, "is cut short"),
    "comments": ("library (x) {" + "/* " * 100_000, "is cut short"),
    **{f"no {name}": (small_library(name), f"has no [a-z -]*{name}") for name in CELLS},
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_gets_its_cause_and_a_cure(name, write):
    content, message = BAD[name]
    with pytest.raises(PqcoreError, match=message) as refusal:
        load_library(write("bad.lib", content))
    assert "bad.lib" in str(refusal.value) and "Give the whole .lib file" in str(refusal.value)


def test_a_file_that_is_cut_anywhere_is_refused():
    for length in range(TEXT.index("library (") + 9, TEXT.rindex("}"), 7):
        with pytest.raises(LibertyError, match="is cut short"):
            read_library(TEXT[:length])


@given(st.integers(0, len(TEXT)), st.integers(0, 40), st.text('(){}";:,\\/*\n A1-', max_size=4))
def test_damage_never_crashes_the_reader(start, length, inserted):
    try:
        assert read_library(TEXT[:start] + inserted + TEXT[start + length :]).nand.area > 0
    except LibertyError as error:
        assert str(error).startswith(("is ", "lacks ", "has "))


def test_the_limit_of_size(write, monkeypatch):
    monkeypatch.setattr(library, "MAX_BYTES", 2**20)
    with pytest.raises(PqcoreError, match="over the limit of 1 MiB"):
        load_library(write("big.lib", TEXT + " " * 2**20))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("area --liberty notes.csv", "notes.csv is not a liberty library"),
        ("area --liberty .", "there is no file"),
        ("area --csv notes.csv", "another kind of file"),
        ("area --set model.wait_states=1", "only the timing model has"),
        ("area --config pqvalue --config pqvalue.toml", "two configs are named pqvalue"),
        ("sweep --liberty notes.csv", "notes.csv is not a liberty library"),
        ("sweep --liberty notes.csv --board ulx3s", "Leave out --board"),
        ("sweep --area luts", "Add --board"),
    ],
)
def test_a_command_refuses_before_any_work(arguments, message, write, tmp_path):
    write("notes.csv", "mine")
    write("pqvalue.toml", "butterfly_latency = 2")
    result = cli(*arguments.split(), cwd=tmp_path, env={"PQCORE_CACHE": "cache"})
    assert_refused(result, message)
    assert not list(tmp_path.glob("cache/*")) and (tmp_path / "notes.csv").read_text() == "mine"
