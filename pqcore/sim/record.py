"""What every engine reports about an instruction, and the RTL about a cycle."""

from typing import NamedTuple

from pqcore.isa.privileged import CAUSE_CODE_WIDTH

INTERRUPT_BIT = 1 << CAUSE_CODE_WIDTH


class Retired(NamedTuple):
    """The fields of the RTL's retirement port, in its order. One that does not apply is zero."""

    cycle: int
    pc: int
    word: int
    operand0: int
    operand1: int
    operand2: int
    result0: int
    result1: int
    address: int
    next_pc: int
    destination0: int
    destination1: int
    cause: int
    trap: int

    @property
    def ports(self) -> tuple[int, int, int]:
        return self.operand0, self.operand1, self.operand2


class Probed(NamedTuple):
    """The fields of the RTL's probe, in its order."""

    fetched_pc: int
    answered: int
    stalled: int
    jumps: int
    redirects: int
    frozen: int
    queued: int
    pushed: int
    popped: int
