"""Takes the plain gates and flip-flops out of a liberty file, and checks them."""

import json
import math
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from pqcore.area.cells import BUFFER, EDGES, INVERTER, NAND, SENSES, Arc, Cell, Library, Table
from pqcore.area.functions import truth_table
from pqcore.area.liberty import Group, LibertyError, parse
from pqcore.errors import PqcoreError
from pqcore.memory_map import MIB

MAX_BYTES = 256 * MIB
MAX_INPUTS = 6

_NEEDED = {"two-input NAND gate": NAND, "inverter": INVERTER, "buffer": BUFFER}
_NOT_FOR_LOGIC = ("dont_use", "pad_cell", "is_isolation_cell", "is_level_shifter", "always_on")
_STATE_FUNCTIONS = ("next_state", "clocked_on", "clear", "preset")
_UNITS = {"ns": 1, "ps": 0.001, "pf": 1, "ff": 0.001}
# What a table's variables may be. Each is one of the two axes of a `Table`.
_SLEWS = ("input_net_transition", "constrained_pin_transition")
_LOAD, _CLOCK_SLEW = "total_output_net_capacitance", "related_pin_transition"


def load_library(path: Path) -> Library:
    cure = "Give the whole .lib file of a standard-cell library, unpacked."
    if not path.is_file():
        raise PqcoreError(f"there is no file {path}. {cure}")
    if path.stat().st_size > MAX_BYTES:
        raise PqcoreError(f"{path} is over the limit of {MAX_BYTES // MIB} MiB. {cure}")
    content = path.read_bytes()
    try:
        return read_library(content.decode(json.detect_encoding(content), errors="replace"))
    except LibertyError as error:
        raise PqcoreError(f"{path} {error}. {cure}") from None


def read_library(text: str) -> Library:
    whole = parse(re.sub(r"\r\n?", "\n", text))
    reader, cells = _Reader(whole), {}
    for group in filter(_is_plain, whole.all("cell")):
        try:
            if cell := reader.cell(group):
                cells[cell.name] = cell
        except ValueError as error:
            raise LibertyError(f"is damaged in the cell {group.name}: {error}") from None

    library = Library("".join(filter(str.isprintable, whole.name)), cells)
    lacking = [name for name, gate in _NEEDED.items() if not library.alike(gate)]
    if not any(cell.is_flip_flop for cell in cells.values()):
        lacking.append("rising-edge flip-flop")
    if lacking:
        raise LibertyError(
            f"lacks cells that a core needs: it has no {' and no '.join(lacking)} with an area and "
            "tables of delays"
        )
    return library


def _pins(cell: Group, direction: str) -> list[Group]:
    return [pin for pin in cell.all("pin") if pin.simple.get("direction") == direction]


def _is_plain(cell: Group) -> bool:
    """Whether it is a gate with one output, or a flip-flop, that synthesis may use."""
    inputs, outputs = _pins(cell, "input"), _pins(cell, "output")
    return (
        all(cell.simple.get(key) != "true" for key in _NOT_FOR_LOGIC)
        and not any(map(cell.all, ("latch", "statetable", "test_cell", "bus", "bundle")))
        and all(re.fullmatch(r"\w+", each.name, re.ASCII) for each in (cell, *inputs, *outputs))
        and 1 <= len(inputs) <= MAX_INPUTS
        and 1 <= len(outputs) <= (2 if cell.all("ff") else 1)
        and all("function" in pin.simple and "three_state" not in pin.simple for pin in outputs)
    )


class _Reader:
    """Its methods raise ValueError for damage."""

    def __init__(self, library: Group) -> None:
        self._templates = {each.name: each for each in library.all("lu_table_template")}
        self._time = _unit(library.simple.get("time_unit", "1ns"), "time_unit", "[np]s")
        load = library.lists.get("capacitive_load_unit", "1pf")
        self._load = _unit(load, "capacitive_load_unit", "[pf]f")

    def cell(self, group: Group) -> Cell | None:
        """None for one that lacks an area, or some of its delays."""
        inputs, outputs = _pins(group, "input"), _pins(group, "output")
        loads = {pin.name: self._loads(pin) for pin in inputs}
        functions = {pin.name: pin.simple["function"] for pin in outputs}
        state = _state(group.all("ff")[0], list(loads)) if group.all("ff") else None
        for function in functions.values():
            truth_table(function, [*loads, *(state.name.split(", ") if state else ())])

        kind = "rising_edge" if state else "combinational"
        arcs = [arc for pin in outputs for arc in self._arcs(pin, kind)]
        timed = {(arc.source, arc.edge) for arc in arcs}
        if strangers := {source for source, _ in timed}.difference(loads):
            raise ValueError(f"it has no input {min(strangers)!r:.60}")
        area = _number(group.simple.get("area", "0"))
        if area <= 0 or len(timed) < len(EDGES) * (1 if state else len(loads)):
            return None
        setups = [setup for pin in inputs for setup in self._setups(pin)]
        return Cell(group.name, area, loads, functions, arcs, state, setups)

    def _loads(self, pin: Group) -> tuple[float, ...]:
        either = pin.simple.get("capacitance", "0")
        texts = (pin.simple.get(f"{edge}_capacitance", either) for edge in EDGES)
        return tuple(self._load * _number(text) for text in texts)

    def _arcs(self, pin: Group, kind: str) -> Iterator[Arc]:
        for timing in pin.all("timing"):
            if not timing.simple.get("timing_type", "combinational").startswith(kind):
                continue
            if (sense := timing.simple.get("timing_sense", "")) not in SENSES:
                sense = "non_unate"
            for edge, word in enumerate(EDGES):
                tables = [*timing.all(f"cell_{word}"), *timing.all(f"{word}_transition")]
                if len(tables) == 2:
                    delay, slew = map(self._table, tables)
                    for source in timing.simple.get("related_pin", "").split():
                        yield Arc(source, pin.name, edge, sense, delay, slew)

    def _setups(self, pin: Group) -> Iterator[tuple[str, int, Table]]:
        for timing in pin.all("timing"):
            if timing.simple.get("timing_type") == "setup_rising":
                for edge, word in enumerate(EDGES):
                    for table in timing.all(f"{word}_constraint"):
                        yield pin.name, edge, self._table(table)

    def _table(self, group: Group) -> Table:
        template = self._templates.get(group.name, Group("scalar"))
        variables = [template.simple.get(f"variable_{n}") for n in (1, 2)]
        indices = template.lists | group.lists
        first, second = (
            _numbers(indices.get(f"index_{n}", ""), self._load if name == _LOAD else self._time)
            if name
            else [0.0]
            for n, name in enumerate(variables, start=1)
        )
        values = _numbers(group.lists.get("values", ""), self._time)
        if (
            not set(variables) <= {*_SLEWS, _LOAD, _CLOCK_SLEW, None}
            or not 0 < len(values) == len(first) * len(second)
            or any(a >= b for axis in (first, second) for a, b in pairwise(axis))
        ):
            raise ValueError(f"its {group.kind} table does not fit the template {group.name!r:.60}")

        rows = [values[n : n + len(second)] for n in range(0, len(values), len(second))]
        # An axis with one point gets a second, which has the same times.
        if len(first) == 1:
            first, rows = [0.0, 1.0], rows * 2
        if len(second) == 1:
            second, rows = [0.0, 1.0], [row * 2 for row in rows]
        if variables[0] in _SLEWS:
            return Table(first, second, rows)
        return Table(second, first, list(zip(*rows, strict=True)))


def _state(group: Group, inputs: list[str]) -> Group:
    """A flip-flop's `ff` group, with only what says when it takes which value."""
    names = re.findall(r"\w+", group.name, re.ASCII)
    functions = {key: group.simple[key] for key in _STATE_FUNCTIONS if key in group.simple}
    if len(names) != 2 or not {"next_state", "clocked_on"} <= functions.keys():
        raise ValueError("its ff group needs two names, a next_state and a clocked_on")
    for function in functions.values():
        truth_table(function, [*inputs, *names])
    return Group("ff", ", ".join(names), functions)


def _unit(text: str, key: str, names: str) -> float:
    """In nanoseconds or in picofarads."""
    if found := re.fullmatch(rf'(10{{0,3}})(?:\.0*)?[ ,"]*({names})"?', text.lower()):
        return int(found[1]) * _UNITS[found[2]]
    raise LibertyError(f"has the {key} {text!r:.60}, which is no unit of the liberty format")


def _numbers(text: str, unit: float) -> list[float]:
    return [unit * _number(each) for each in re.findall(r'[^\s,"]+', text)]


def _number(text: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise ValueError(f"{text!r:.60} is not a number")
