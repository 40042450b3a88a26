"""The record of an instruction whose unit goes on working after it has retired."""

from collections.abc import Callable
from dataclasses import dataclass

from pqcore.isa.instruction import Instruction


@dataclass(frozen=True, kw_only=True)
class BackgroundInstruction(Instruction):
    """`reference` does all the work at once, and `steps` says how long the unit takes over it.

    `steps` takes the values of `reads`. It gives a byte for each cycle that `busy` is high
    if the unit is never stopped, from the one after the instruction is taken: 1 where a
    coprocessor makes a memory request, else 0. The extension's next instruction waits for the end.
    """

    steps: Callable[..., bytes]
