"""Checks that a user's unit has the ports and the latency that its records promise.

A unit that is one cycle off would otherwise give wrong results with no hint of why.
"""

from contextlib import redirect_stdout, suppress
from functools import cache
from io import StringIO
from typing import TYPE_CHECKING, Any

from amaranth.hdl import ClockDomain, Module
from amaranth.sim import Simulator

from pqcore.errors import PqcoreError, blame
from pqcore.isa.extension import Extension
from pqcore.units.interface import PureUnit, StatefulUnit
from pqcore.units.netlist import drives, follows, netlist_of, nir, path_lengths

if TYPE_CHECKING:
    from amaranth.sim._async import TestbenchContext

_PATIENCE = 1000  # cycles to wait for `ready`, and for `done` beyond its latency
_START_UP = 20_000  # for the first `ready`, since a unit may clear a memory after reset
_NEVER_READY = -1


@cache
def check_unit(extension: Extension) -> None:
    if extension.state:
        with blame(f"extension {extension.name}: calling state()", extension.location):
            extension.state()
    with blame(f"extension {extension.name}", extension.location):
        unit = extension.unit(extension)
        wanted = PureUnit if extension.pipelined else StatefulUnit
        if not hasattr(unit, "extension") or not isinstance(unit, wanted):
            raise PqcoreError("its unit's __init__ must call super().__init__(extension).")
        netlist = netlist_of(unit)
        if foreign := [name for name in netlist.top.ports_i if name.endswith("_clk")]:
            raise PqcoreError(f"its unit has a clock of its own, {foreign[0]}. Use m.d.sync.")
        for index in range(extension.result_count):
            if netlist.top.ports_o[f"results__{index}"].is_const and not _drives(extension, index):
                raise PqcoreError(
                    f"its records write {extension.result_count} register(s), but the unit never "
                    f"drives results[{index}]. Drive it, or shorten `writes`."
                )
        (_check_pure if extension.pipelined else _check_stateful)(extension, netlist)


def _drives(extension: Extension, index: int) -> bool:
    unit = extension.unit(extension)
    return drives(unit, unit.results[index])


def _check_pure(extension: Extension, netlist: Any) -> None:
    if any(isinstance(cell, nir.SyncWritePort) for cell in netlist.cells):
        raise PqcoreError("a PureUnit cannot write a memory. Use a StatefulUnit.")
    for index in range(extension.result_count):
        for port, depth in sorted(path_lengths(netlist, f"results__{index}")):
            if port != "rst" and depth + 1 != extension.latency:
                name = port.replace("__", "[") + "]" * ("__" in port)
                raise PqcoreError(
                    f"its latency is {extension.latency}, which needs {extension.latency - 1} "
                    f"register(s) from {name} to results[{index}], but the unit has {depth} "
                    f"on one path. Give every path the same number, and set latency to that plus 1."
                )


def _check_stateful(extension: Extension, netlist: Any) -> None:
    for output in ("ready", "illegal", "done"):
        if follows(netlist, output, "valid"):
            raise PqcoreError(f"`{output}` must not follow `valid` in the same cycle.")
    predicts = any(record.legal for record in extension.instructions)
    if predicts == netlist.top.ports_o["illegal"].is_const:
        raise PqcoreError("a unit that drives `illegal` and records with `legal=` go together.")
    for patience in (_PATIENCE, _START_UP):
        latencies = [_measure(extension, op, patience) for op in range(len(extension.instructions))]
        if set(latencies) != {_NEVER_READY}:
            break
    else:
        raise PqcoreError(
            f"its unit takes no instruction: `ready` stays low for {_START_UP:,} cycles after "
            "reset. Raise it when the unit can take one, or do not drive it."
        )
    for record, latency in zip(extension.instructions, latencies, strict=True):
        if latency not in (None, _NEVER_READY, extension.latency):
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


def _measure(extension: Extension, op: int, patience: int) -> int | None:
    """The latency from reset, on zero operands. 0 if it never ends, None if it refuses them."""
    unit: StatefulUnit = extension.unit(extension)
    found: list[int] = []

    async def testbench(ctx: "TestbenchContext") -> None:
        ctx.set(unit.op, op)
        for _ in range(patience):
            if ctx.get(unit.illegal):
                return
            ctx.set(unit.valid, 1)
            if ctx.get(unit.ready):
                break
            await ctx.tick()
        else:
            found.append(_NEVER_READY)
            return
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
    # The user did not ask for this run, and the unit may well assert that operands are not zero.
    with redirect_stdout(StringIO()), suppress(AssertionError):
        simulator.run()
    return found[0] if found else None
