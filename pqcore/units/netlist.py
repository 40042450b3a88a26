"""Amaranth's netlist of a component: the one place that imports its internal modules."""

from importlib import import_module
from typing import Any

from amaranth.hdl import Fragment, Value
from amaranth.lib import wiring

# The type stubs do not describe these two.
ir: Any = import_module("amaranth.hdl._ir")
nir: Any = import_module("amaranth.hdl._nir")


def netlist_of(component: wiring.Component) -> Any:
    """Its ports are named by their path, as in Verilog output: `sources__0`."""
    direction = {wiring.In: ir.PortDirection.Input, wiring.Out: ir.PortDirection.Output}
    ports = {
        "__".join(map(str, path)): (Value.cast(value), direction[member.flow])
        for path, member, value in component.signature.flatten(component)
    }
    return ir.build_netlist(Fragment.get(component, None), ports)
