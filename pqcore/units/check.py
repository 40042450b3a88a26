"""Checks that a user's unit has the ports and the latency that its records promise.

A unit that is one cycle off would otherwise give wrong results with no hint of why.
"""

from collections import deque
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from amaranth.hdl import ClockDomain, Module
from amaranth.sim import Simulator

from pqcore.errors import PqcoreError, blame
from pqcore.isa.extension import Extension
from pqcore.units.interface import PureUnit, StatefulUnit
from pqcore.units.netlist import netlist_of, nir

if TYPE_CHECKING:
    from amaranth.sim._async import TestbenchContext

_PATIENCE = 1000  # cycles to wait for `ready`, and for `done` beyond its latency


@cache
def check_unit(extension: Extension) -> None:
    with blame(f"extension {extension.name}", extension.location):
        unit = extension.unit(extension)
        wanted = PureUnit if extension.pipelined else StatefulUnit
        if not hasattr(unit, "extension") or not isinstance(unit, wanted):
            raise PqcoreError("its unit's __init__ must call super().__init__(extension).")
        netlist = netlist_of(unit)
        if foreign := [name for name in netlist.top.ports_i if name.endswith("_clk")]:
            raise PqcoreError(f"its unit has a clock of its own, {foreign[0]}. Use m.d.sync.")
        for index in range(extension.result_count):
            if netlist.top.ports_o[f"results__{index}"].is_const:
                raise PqcoreError(
                    f"its records write {extension.result_count} register(s), but the unit never "
                    f"drives results[{index}]. Drive it, or shorten `writes`."
                )
        (_check_pure if extension.pipelined else _check_stateful)(extension, netlist)


def _check_pure(extension: Extension, netlist: Any) -> None:
    if any(isinstance(cell, nir.SyncWritePort) for cell in netlist.cells):
        raise PqcoreError("a PureUnit cannot write a memory. Use a StatefulUnit.")
    for index in range(extension.result_count):
        for port, depth in _registers_from(netlist, f"results__{index}").items():
            if port != "rst" and depth + 1 != extension.latency:
                name = port.replace("__", "[") + "]" * ("__" in port)
                raise PqcoreError(
                    f"its latency is {extension.latency}, which needs {extension.latency - 1} "
                    f"register(s) from {name} to results[{index}], but the unit has {depth}. "
                    f"Give every path the same number, and set latency to that plus 1."
                )


def _check_stateful(extension: Extension, netlist: Any) -> None:
    for output in ("ready", "illegal", "done"):
        if _registers_from(netlist, output).get("valid") == 0:
            raise PqcoreError(f"`{output}` must not follow `valid` in the same cycle.")
    predicts = any(record.legal for record in extension.instructions)
    if predicts == netlist.top.ports_o["illegal"].is_const:
        raise PqcoreError("a unit that drives `illegal` and records with `legal=` go together.")
    for op, record in enumerate(extension.instructions):
        latency = _measure(extension, op)
        if latency not in (None, extension.latency):
            raise PqcoreError(
                f"its latency is {extension.latency}, so `done` must come {extension.latency - 1} "
                f"cycle(s) after {record.mnemonic} is taken, but it "
                + (
                    f"comes after {latency - 1}. Set latency={latency},"
                    if latency
                    else "never does."
                )
                + (" or hold `ready` low to wait." if latency else " Raise it for one cycle.")
            )


def _measure(extension: Extension, op: int) -> int | None:
    """The latency from reset, on zero operands. 0 if it never ends, None if it is not taken."""
    unit: StatefulUnit = extension.unit(extension)
    found: list[int] = []

    async def testbench(ctx: "TestbenchContext") -> None:
        ctx.set(unit.op, op)
        for _ in range(_PATIENCE):
            if ctx.get(unit.ready & ~unit.illegal):
                break
            await ctx.tick()
        else:
            return
        ctx.set(unit.valid, 1)
        for cycles in range(1, extension.latency + _PATIENCE):
            await ctx.tick()
            ctx.set(unit.valid, 0)
            if ctx.get(unit.done):
                found.append(cycles + 1)
                return
        found.append(0)

    m = Module()
    m.domains.sync = ClockDomain()
    m.submodules.unit = unit
    simulator = Simulator(m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(testbench)
    simulator.run()
    return found[0] if found else None


def _registers_from(netlist: Any, output: str) -> dict[str, int]:
    """For each input port that reaches `output`, the fewest registers on the way."""
    inputs = {
        first + bit: name
        for name, (first, width) in netlist.top.ports_i.items()
        for bit in range(width)
    }
    depths: dict[str, int] = {}
    seen, queue = set(), deque((net, 0) for net in netlist.top.ports_o[output])
    while queue:
        net, depth = queue.popleft()
        if net.is_const or net in seen:
            continue
        seen.add(net)
        cell = netlist.cells[net.cell]
        if isinstance(cell, nir.Top):
            depths.setdefault(inputs[net.bit], depth)
        elif before := list(_before_the_edge(cell, net.bit)):
            queue.extend((source, depth + 1) for source in before)
        else:
            queue.extendleft((source, depth) for source, _ in cell.comb_edges_to(net.bit))
    return depths


def _before_the_edge(cell: Any, bit: int) -> Iterable[Any]:
    if isinstance(cell, nir.FlipFlop):
        return [cell.data[bit]]
    return [*cell.addr, cell.en] if isinstance(cell, nir.SyncReadPort) else []
