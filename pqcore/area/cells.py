"""A library's cell: its area, its logic, and the tables that give its delays."""

import math
import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from pqcore.area.functions import truth_table
from pqcore.area.liberty import Group

EDGES = ("rise", "fall")
MAX_INPUTS = 6

# A table's two variables. The first is always how slowly the signal at an input pin changes.
_SLEWS = ("input_net_transition", "constrained_pin_transition")
_OTHERS = ("total_output_net_capacitance", "related_pin_transition")
_NOT_FOR_LOGIC = ("dont_use", "pad_cell", "is_isolation_cell", "is_level_shifter", "always_on")
_CAUSES = {  # for a rising and for a falling output, the input's edges that can cause it
    "positive_unate": ((0,), (1,)),
    "negative_unate": ((1,), (0,)),
    "non_unate": ((0, 1), (0, 1)),
}


@dataclass(frozen=True)
class Table:
    """A time, by an input's slew and by the output's load. A set-up time has the clock's slew in
    place of the load."""

    slews: Sequence[float]
    loads: Sequence[float]
    times: Sequence[Sequence[float]]

    def at(self, slew: float, load: float) -> float:
        """Between the table's points, and beyond them, it follows straight lines."""
        row, next_row, down = _place(self.slews, slew)
        column, next_column, across = _place(self.loads, load)
        upper, lower = self.times[row], self.times[next_row]
        near = upper[column] + across * (upper[next_column] - upper[column])
        far = lower[column] + across * (lower[next_column] - lower[column])
        return near + down * (far - near)


def _place(axis: Sequence[float], value: float) -> tuple[int, int, float]:
    """The two points nearest to the value, and how far it is from the first towards the second."""
    if len(axis) == 1:
        return 0, 0, 0
    after = bisect(axis, value, 1, len(axis) - 1)
    return after - 1, after, (value - axis[after - 1]) / (axis[after] - axis[after - 1])


@dataclass(frozen=True)
class Arc:
    """One edge of an output, as it follows an input. An edge is an index into EDGES."""

    source: str
    output: str
    edge: int
    causes: Sequence[int]
    delay: Table
    slew: Table


@dataclass(frozen=True)
class Cell:
    name: str
    area: float
    logic: int | None  # a gate's truth table; a flip-flop has none
    loads: dict[str, tuple[float, ...]]  # each input's capacitance, by edge
    arcs: list[Arc]  # a flip-flop has only those from its clock
    setups: list[tuple[str, int, Table]]  # an input, its edge, and how early that must come

    @property
    def is_flip_flop(self) -> bool:
        return self.logic is None


def read_cell(group: Group, templates: Mapping[str, Group]) -> Cell | None:
    """None for a cell that is no plain gate or flip-flop. Damage raises ValueError."""
    pins = {pin.name: pin for pin in group.all("pin")}
    inputs = [name for name, pin in pins.items() if pin.simple.get("direction") == "input"]
    outputs = [name for name, pin in pins.items() if pin.simple.get("direction") == "output"]
    is_flip_flop = bool(group.all("ff"))
    if (
        any(group.simple.get(key) == "true" for key in _NOT_FOR_LOGIC)
        or any(map(group.all, ("latch", "statetable", "test_cell", "bus", "bundle")))
        or not all(re.fullmatch(r"\w+", name, re.ASCII) for name in (group.name, *pins))
        or not 0 < len(inputs) <= MAX_INPUTS
        or not (len(outputs) == 1 or (outputs and is_flip_flop))
        or any("three_state" in pins[x].simple or "function" not in pins[x].simple for x in outputs)
        or (area := _number(group.simple.get("area", "0"))) <= 0
    ):
        return None

    arcs = [arc for x in outputs for arc in _arcs(pins[x], templates, is_flip_flop=is_flip_flop)]
    timed = {(arc.source, arc.edge) for arc in arcs}
    if strangers := {source for source, _ in timed}.difference(inputs):
        raise ValueError(f"it has no input {min(strangers)!r}")
    if len(timed) < len(EDGES) * (1 if is_flip_flop else len(inputs)):
        return None
    setups = [
        (name, edge, _table(table, templates))
        for name in inputs
        for timing in pins[name].all("timing")
        if timing.simple.get("timing_type") == "setup_rising"
        for edge, word in enumerate(EDGES)
        for table in timing.all(f"{word}_constraint")
    ]
    logic = None if is_flip_flop else _logic(pins[outputs[0]].simple["function"], inputs)
    return Cell(group.name, area, logic, {x: _loads(pins[x]) for x in inputs}, arcs, setups)


def _logic(function: str, inputs: Sequence[str]) -> int:
    try:
        return truth_table(function, inputs)
    except ValueError:
        raise ValueError(f"{function!r:.60} is no function of its inputs") from None


def _loads(pin: Group) -> tuple[float, ...]:
    either = pin.simple.get("capacitance", "0")
    return tuple(_number(pin.simple.get(f"{edge}_capacitance", either)) for edge in EDGES)


def _arcs(pin: Group, templates: Mapping[str, Group], *, is_flip_flop: bool) -> list[Arc]:
    arcs = []
    for timing in pin.all("timing"):
        kind = timing.simple.get("timing_type", "combinational")
        if not kind.startswith("rising_edge" if is_flip_flop else "combinational"):
            continue
        causes = _CAUSES.get(timing.simple.get("timing_sense", ""), _CAUSES["non_unate"])
        for edge, word in enumerate(EDGES):
            tables = [*timing.all(f"cell_{word}"), *timing.all(f"{word}_transition")]
            if len(tables) == 2:
                delay, slew = (_table(each, templates) for each in tables)
                for source in timing.simple.get("related_pin", "").split():
                    arcs.append(Arc(source, pin.name, edge, causes[edge], delay, slew))
    return arcs


def _table(group: Group, templates: Mapping[str, Group]) -> Table:
    template = templates.get(group.name, Group("scalar"))
    variables = [template.simple[x] for x in ("variable_1", "variable_2") if x in template.simple]
    indices = template.lists | group.lists
    axes = [_numbers(indices.get(f"index_{n + 1}", "")) for n in range(len(variables))]
    values = _numbers(group.lists.get("values", ""))
    if (
        not set(variables) <= {*_SLEWS, *_OTHERS}
        or not values
        or len(values) != math.prod(map(len, axes))
        or any(a >= b for axis in axes for a, b in pairwise(axis))
    ):
        raise ValueError(f"its {group.kind} table does not match the template {group.name!r:.60}")

    first, second = [*axes, [0.0], [0.0]][:2]
    rows = [values[n : n + len(second)] for n in range(0, len(values), len(second))]
    if variables and variables[0] in _OTHERS:
        return Table(second, first, list(zip(*rows, strict=True)))
    return Table(first, second, rows)


def _numbers(text: str) -> list[float]:
    return [_number(each) for each in re.findall(r'[^\s,"]+', text)]


def _number(text: str) -> float:
    if not re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d\d?\d?)?", text, re.ASCII):
        raise ValueError(f"{text!r:.60} is not a number")
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text!r:.60} is too large")
    return number
