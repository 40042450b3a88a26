"""The stack frame: the saved registers, a few words of the function's own, then spilled words."""

from collections.abc import Sequence

from pqcore.codegen.kernel.assembly import STACK_ALIGNMENT
from pqcore.codegen.kernel.loop import WORD_BYTES
from pqcore.codegen.kernel.registers import PRESERVED
from pqcore.codegen.straight.code import Address, Op

_SAVED = {name: Address("sp", WORD_BYTES * slot) for slot, name in enumerate(reversed(PRESERVED))}
FIRST_FREE = WORD_BYTES * len(_SAVED)


class Frame:
    def __init__(self, ops: Sequence[Op], spill_offset: int) -> None:
        addresses = (op.last for op in ops if isinstance(op.last, Address))
        spills = sorted(
            {a.offset for a in addresses if a.base == "sp" and a.offset >= spill_offset}
        )
        used = spill_offset + WORD_BYTES * len(spills)
        self.size = -(-used // STACK_ALIGNMENT) * STACK_ALIGNMENT
        self.opening = [Op("sw", (), (name,), slot) for name, slot in _SAVED.items()]
        # The caller's registers may hold secrets too.
        written = [*(Address("sp", each) for each in spills), *_SAVED.values()]
        self.closing = [Op("lw", (name,), (), slot) for name, slot in _SAVED.items()]
        self.closing += [Op("sw", (), ("zero",), slot, "wipe") for slot in written]
