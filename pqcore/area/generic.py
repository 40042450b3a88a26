"""The library that serves when none is given: static CMOS cells, sized by their transistors."""

import re
from dataclasses import replace
from functools import cache

from pqcore.area.library import Library, read_library

FLIP_FLOP_TRANSISTORS = 24  # two latches of transmission gates, with clock and output inverters
GATES = {  # the function, and the transistors
    "INV": ("!A", 2),
    "BUF": ("A", 4),
    "NAND2": ("!(A & B)", 4),
    "NAND3": ("!(A & B & C)", 6),
    "NAND4": ("!(A & B & C & D)", 8),
    "NOR2": ("!(A | B)", 4),
    "NOR3": ("!(A | B | C)", 6),
    "NOR4": ("!(A | B | C | D)", 8),
    "AND2": ("A & B", 6),
    "OR2": ("A | B", 6),
    "AOI21": ("!((A & B) | C)", 6),
    "OAI21": ("!((A | B) & C)", 6),
    "AOI22": ("!((A & B) | (C & D))", 8),
    "OAI22": ("!((A | B) & (C | D))", 8),
    "XOR2": ("A ^ B", 10),
    "XNOR2": ("!(A ^ B)", 10),
    "MUX2": ("(A & !S) | (B & S)", 12),
}

# ABC takes only cells that have delays, so every cell gets the same one.
_HEAD = """
time_unit : "1ns"; capacitive_load_unit (1, pf);
lu_table_template (flat) {
    variable_1 : input_net_transition; variable_2 : total_output_net_capacitance;
    index_1 ("0, 1"); index_2 ("0, 1");
}
"""
_TABLES = "".join(
    f'{table} (flat) {{ index_1 ("0, 1"); index_2 ("0, 1"); values ("1, 1", "1, 1"); }}'
    for table in ("cell_rise", "cell_fall", "rise_transition", "fall_transition")
)


@cache
def generic_library() -> Library:
    cells = [_gate(name, *gate) for name, gate in GATES.items()]
    state = 'ff (IQ, IQN) { next_state : "D"; clocked_on : "CK"; }'
    output = _output("IQ", [_timing("CK", "rising_edge")])
    cells.append(_cell("DFF", FLIP_FLOP_TRANSISTORS, ["CK", "D"], state + output))
    library = read_library(f"library (generic) {{ {_HEAD} {''.join(cells)} }}")
    return replace(library, nanoseconds=None)


def _gate(name: str, function: str, transistors: int) -> str:
    inputs = sorted(set(re.findall(r"\w", function)))
    timings = [_timing(each, "combinational") for each in inputs]
    return _cell(name, transistors, inputs, _output(function, timings))


def _cell(name: str, transistors: int, inputs: list[str], rest: str) -> str:
    pins = "".join(f"pin ({each}) {{ direction : input; capacitance : 0.1; }}" for each in inputs)
    return f"cell ({name}) {{ area : {transistors}; {pins} {rest} }}"


def _output(function: str, timings: list[str]) -> str:
    return f'pin (Y) {{ direction : output; function : "{function}"; {"".join(timings)} }}'


def _timing(pin: str, kind: str) -> str:
    return f'timing () {{ related_pin : "{pin}"; timing_type : {kind}; {_TABLES} }}'
