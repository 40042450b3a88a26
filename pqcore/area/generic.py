"""The library that serves when none is given: static CMOS cells, sized by their transistors."""

import re

from pqcore.area.cells import EDGES, Arc, Cell, Library, Table
from pqcore.area.liberty import Group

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

# ABC takes only gates that have loads and delays, so every gate gets the same ones.
_LOAD, _TIMES = (0.1, 0.1), Table([0, 1], [0, 1], [[1, 1], [1, 1]])


def generic_library() -> Library:
    cells = {name: _gate(name, *gate) for name, gate in GATES.items()}
    state = Group("ff", "IQ, IQN", {"next_state": "D", "clocked_on": "CLK"})
    loads = {"CLK": _LOAD, "D": _LOAD}
    cells["DFF"] = Cell("DFF", FLIP_FLOP_TRANSISTORS, loads, {"Q": "IQ"}, [], state)
    return Library("generic", cells, is_real=False)


def _gate(name: str, function: str, transistors: int) -> Cell:
    inputs, edges = sorted(set(re.findall(r"\w", function))), range(len(EDGES))
    arcs = [Arc(pin, "Y", edge, "non_unate", _TIMES, _TIMES) for pin in inputs for edge in edges]
    return Cell(name, transistors, dict.fromkeys(inputs, _LOAD), {"Y": function}, arcs)
