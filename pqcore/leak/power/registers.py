"""The hardware registers that a trace counts: their names, and their places in the pipeline."""

import re
from collections import defaultdict
from pathlib import PurePath
from typing import Any, NamedTuple

from pqcore.sim.translate.circuit import Circuit
from pqcore.sim.translate.terms import CHOICE, Node, Term
from pqcore.units.netlist import nir

_REGISTER_FILE = re.compile(r"regfile\.(bank|x)\d+")  # in RAM, or of flip-flops
_ALU_RESULT = "writeback0.value0_0"  # its age is 0


class HardwareRegister(NamedTuple):
    name: str  # such as "writeback0.value0_0"
    # It takes an instruction's data this many cycles after that instruction is in execute.
    age: int


RAM = [HardwareRegister("ram.read_data", 0), HardwareRegister("ram.words", 0)]


def is_a_counter(circuit: Circuit, cell: int) -> bool:
    """Of cycles, instructions or time. It would carry the set-up's length into the region."""
    is_wide = len(circuit.netlist.cells[cell].output_nets(cell)) == 64
    return is_wide and circuit.module_of(cell)[-1] in ("csr", "timer")


def registers_of(circuit: Circuit, cells: list[int]) -> list[HardwareRegister]:
    names = {cell: _name(circuit, cell) for cell in cells}
    depths = _depths(circuit, {cell for cell in cells if _REGISTER_FILE.fullmatch(names[cell])})
    (zero,) = (depths[cell] for cell in cells if names[cell] == _ALU_RESULT)
    return [HardwareRegister(name, depths.get(cell, zero) - zero) for cell, name in names.items()]


def _name(circuit: Circuit, index: int) -> str:
    cells = circuit.netlist.cells
    cell: Any = cells[index]
    if isinstance(cell, nir.Memory):
        own = cell.name
    elif isinstance(cell, nir.SyncReadPort):
        ports = [x for x in cells if isinstance(x, nir.SyncReadPort) and x.memory == cell.memory]
        own = f"{cells[cell.memory].name}.read{ports.index(cell)}"
    else:
        own = _signal_name(circuit, index)
    # The shortest end of the module's path that says where it is. A unit's name has a number first.
    path = ".".join(circuit.module_of(index)[1:])
    return re.sub(r"^soc\.(core\.(units\.\d+_)?)?", "", path) + f".{own}"


def _signal_name(circuit: Circuit, index: int) -> str:
    """Many signals may be wires from one flip-flop. Its own was made on the same line as it."""
    netlist = circuit.netlist
    cell = netlist.cells[index]
    own = (
        signal.name
        for signal in netlist.modules[cell.module_idx].signal_names
        if signal.src_loc == cell.src_loc
        and netlist.signals[signal][:1] == (nir.Net.from_cell(index, 0),)
    )
    file, line = cell.src_loc
    return next((x for x in own if not x.startswith("$")), f"({PurePath(file).name}:{line})")


def _depths(circuit: Circuit, register_file: set[int]) -> dict[int, int]:
    """The clock edges on the shortest path that data takes from the register file."""
    cells = {each.variable.name: each.cell for each in circuit.registers}
    cells |= {each.memory: each.cell for each in circuit.writes}
    feeds: dict[int, set[int]] = defaultdict(set)
    inputs = [(x.cell, x.next) for x in circuit.registers] + [
        (x.cell, x.word) for x in circuit.writes
    ]
    for cell, term in inputs:
        for name in _data_sources(term) & cells.keys():
            if cells[name] != cell:  # to keep a value is not to move it
                feeds[cells[name]].add(cell)

    depths, reached, depth = {}, register_file, 1
    while reached := {each for cell in reached for each in feeds[cell]} - depths.keys():
        depths |= dict.fromkeys(reached, depth)
        depth += 1
    return depths


def _data_sources(root: Term) -> set[str]:
    """The names in a term, other than those that only choose a value or address a memory."""
    seen, pending = set[Node](), [root]
    while pending:
        if isinstance(node := pending.pop(), Node) and node not in seen:
            seen.add(node)
            if node.name == CHOICE:
                pending += node.arguments[1:]
            elif node.is_binary:
                pending += node.arguments
    return {node.name for node in seen}
