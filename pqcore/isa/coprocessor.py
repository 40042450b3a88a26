"""The record of an instruction whose unit goes on working, in memory, after it has retired."""

from collections.abc import Callable
from dataclasses import dataclass

from pqcore.isa.instruction import Instruction


@dataclass(frozen=True, kw_only=True)
class CoprocessorInstruction(Instruction):
    """`reference` does all the work at once, and `steps` says how long the unit takes over it.

    `steps` takes the values of `reads`. It gives a byte for each cycle that `busy` is high
    if the unit is never stopped, from the one after the instruction is taken: 1 where the unit
    makes a memory request, else 0.
    """

    steps: Callable[..., bytes]
