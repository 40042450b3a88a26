"""A group of instructions and the unit that runs them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from pqcore.errors import PqcoreError
from pqcore.isa.instruction import Instruction

MAX_PIPELINED_LATENCY = 8
HANDSHAKE_LATENCY = 2  # a stateful unit that answers in the cycle after its command


@dataclass(frozen=True)
class Extension:
    """`unit` is a subclass of `PureUnit` or `StatefulUnit`; its ports follow from the records.

    `latency` counts the cycles from issue until a dependent instruction can issue: 1 is a
    combinational unit. `state` makes the model's copy of a stateful unit's state; if given,
    that object is the first argument of every reference function.
    """

    name: str
    instructions: Sequence[Instruction]
    _: KW_ONLY
    unit: type[Any]
    latency: int = 0  # 0 stands for the least that the kind of unit allows
    state: Callable[[], object] | None = None

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise PqcoreError(f"extension {self.name!r}: {problem}.")
        object.__setattr__(self, "instructions", tuple(self.instructions))
        if self.latency == 0:
            object.__setattr__(self, "latency", 1 if self.pipelined else HANDSHAKE_LATENCY)

    def _problem(self) -> str | None:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", str(self.name)):
            return "a name is a letter, then letters, digits and '_'"
        records = self.instructions if isinstance(self.instructions, list | tuple) else ()
        if not records or not all(isinstance(record, Instruction) for record in records):
            return "instructions must be a list of one or more Instruction records"
        if any(i.funct3 is None or (i.funct7, i.funct2) == (None, None) for i in records):
            return "each instruction needs funct3, and funct7 or funct2"
        if not isinstance(self.unit, type) or not hasattr(self.unit, "pipelined"):
            return "unit must be a subclass of PureUnit or StatefulUnit (the class, not an object)"
        if not isinstance(self.latency, int) or self.latency < 0:
            return f"latency must be a whole number of cycles, not {self.latency!r}"
        if self.pipelined and self.latency > MAX_PIPELINED_LATENCY:
            return f"a PureUnit's latency is at most {MAX_PIPELINED_LATENCY}; use a StatefulUnit"
        if self.pipelined and self.state is not None:
            return "a PureUnit may run and then be cancelled, so state needs a StatefulUnit"
        if not self.pipelined and 0 < self.latency < HANDSHAKE_LATENCY:
            return f"a StatefulUnit's latency is at least {HANDSHAKE_LATENCY}"
        return None

    @property
    def pipelined(self) -> bool:
        return self.unit.pipelined

    @property
    def source_count(self) -> int:
        return max(len(instruction.reads) for instruction in self.instructions)

    @property
    def result_count(self) -> int:
        return max(len(instruction.writes) for instruction in self.instructions)
