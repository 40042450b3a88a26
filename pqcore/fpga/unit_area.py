"""The LUTs of one unit by itself, from synthesis for an FPGA."""

from amaranth.back import rtlil  # pyright: ignore[reportAttributeAccessIssue]
from amaranth.hdl import Module

from pqcore.fpga.family import ECP5
from pqcore.fpga.netlist import Netlist, synthesise
from pqcore.isa.extension import Extension
from pqcore.isa.instruction import Instruction
from pqcore.units.coprocessor import MEMORY_PORT, Coprocessor
from pqcore.units.interface import StatefulUnit

_LUTS_IN_A_CARRY_CELL = 2


def unit_area(extension: Extension, *, only: Instruction | None = None) -> int:
    """The LUTs that it takes of an ECP5."""
    netlist = unit_netlist(extension, ECP5.synthesis, only=only)
    return netlist.count("LUT4") + _LUTS_IN_A_CARRY_CELL * netlist.count("CCU2C")


def unit_netlist(
    extension: Extension, synthesis: str, *, only: Instruction | None = None
) -> Netlist:
    """With `only`, the unit runs nothing else, and synthesis drops what that leaves unused."""
    m = Module()
    m.submodules.unit = unit = extension.make_unit()
    ports = [*unit.sources, *unit.results[: len(only.writes) if only else None]]
    if any(each.has_immediate for each in extension.instructions):
        ports.append(unit.immediate)
    if isinstance(unit, StatefulUnit):  # or it would never be used, and its state would go
        ports += [unit.valid, unit.ready, unit.illegal, unit.done, unit.busy]
    if isinstance(unit, Coprocessor):
        ports += [getattr(unit.memory, name) for name in MEMORY_PORT.members]
    if only:
        m.d.comb += unit.op.eq(extension.instructions.index(only))
    else:
        ports.append(unit.op)
    return Netlist(synthesise(rtlil.convert(m, ports=ports, emit_src=False), synthesis))
