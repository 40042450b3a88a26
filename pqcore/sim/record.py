"""What every engine reports about an instruction, and the RTL about a cycle."""

import struct
from typing import NamedTuple

from pqcore.isa.fields import WORD_MASK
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

    @property
    def written(self) -> list[tuple[int, int]]:
        """Each register but x0 that it writes, with its new value."""
        lanes = (self.destination0, self.result0), (self.destination1, self.result1)
        return [(number, value) for number, value in lanes if number]


# A record in brief, for an observer that is too busy to take each one in Python. A batch is a run
# of these, of which some may be invalid.
BRIEF = ("cycle", "pc", "word", "result0", "result1", "trap", "valid")
BRIEF_FORMAT = struct.Struct(f"<{len(BRIEF)}I")


def as_batch(record: Retired) -> bytes:
    return BRIEF_FORMAT.pack(*(getattr(record, name) & WORD_MASK for name in BRIEF[:-1]), True)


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
    mark_pc: int
    mark_address: int
    mark_size: int
