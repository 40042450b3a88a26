"""Turns Amaranth's netlist into one loop, in Python or C, that evaluates each cell once at most.

Amaranth's own simulator runs a module again whenever any of its signals changes, which for this
pipeline is about twenty times slower. CXXRTL's C++ takes minutes to compile for the largest core.
Both remain as references, and for waveforms and Print.
"""

from collections.abc import Sequence

from amaranth.lib import wiring

from pqcore.sim.translate.checks import failure
from pqcore.sim.translate.circuit import UntranslatableError
from pqcore.sim.translate.to_c import C_OPTIONS, c_text
from pqcore.sim.translate.to_python import Cycles, Stepper, load, python_text

__all__ = [
    "C_OPTIONS",
    "Cycles",
    "Stepper",
    "UntranslatableError",
    "c_text",
    "failure",
    "load",
    "python_text",
    "translate",
]


def translate(
    component: wiring.Component, inputs: Sequence[str], outputs: Sequence[str]
) -> Stepper:
    """Makes generators: prime one with next(), then send it the inputs of each cycle in turn.

    It yields the outputs as they were just before that cycle's clock edge.
    """
    return load(python_text(component, inputs, outputs))
