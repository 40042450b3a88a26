"""Amaranth's netlist of a component: the one place that imports its internal modules."""

from typing import Any

from amaranth.hdl import Fragment, Value
from amaranth.hdl import _ir as ir  # pyright: ignore[reportAttributeAccessIssue]
from amaranth.hdl import _nir as nir  # pyright: ignore[reportAttributeAccessIssue]
from amaranth.lib import wiring

__all__ = ["netlist_of", "nir"]


def netlist_of(component: wiring.Component) -> Any:
    """Its ports are named by their path, as in Verilog output: `sources__0`."""
    direction = {wiring.In: ir.PortDirection.Input, wiring.Out: ir.PortDirection.Output}
    ports = {
        "__".join(map(str, path)): (Value.cast(value), direction[member.flow])
        for path, member, value in component.signature.flatten(component)
    }
    return ir.build_netlist(Fragment.get(component, None), ports)
