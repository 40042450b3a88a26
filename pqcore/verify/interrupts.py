"""The RTL chooses when to take an interrupt. This checks that it was a fair choice."""

from collections import deque
from functools import reduce
from operator import and_, or_

from pqcore.isa.privileged import Interrupt
from pqcore.sim.model.hart import Hart
from pqcore.sim.record import INTERRUPT_BIT, Retired

WINDOW = 8  # instructions, more than the pipeline holds between decode and commit


class InterruptRules:
    def __init__(self, hart: Hart, external_edges: list[int]) -> None:
        self._hart, self._edges = hart, external_edges
        self._recent: deque[tuple[int, int, int]] = deque(maxlen=WINDOW)  # cycle, mip, next mip
        self._waited = 0

    def broken_by(self, record: Retired) -> str | None:
        """Call it for every record, before the model runs that instruction."""
        armed, cycle = self._hart.csrs.armed, record.cycle
        pending = self._hart.devices.pending(cycle)
        # A store that silences the timer takes one more cycle to do so.
        late = self._hart.devices.pending(cycle + 1) if record.address else 0
        self._recent.append((cycle, pending, late))
        self._waited = self._waited + 1 if pending & armed else 0

        if not record.cause & INTERRUPT_BIT:
            if self._waited >= WINDOW and (line := _most_urgent(self._lines()[1] & armed)):
                return f"the RTL ignored the {line} interrupt for {WINDOW} instructions"
            return None
        taken = 1 << (record.cause & ~INTERRUPT_BIT)
        name, (ever, always) = _most_urgent(taken) or "unknown", self._lines()
        if not taken & armed:
            return f"the RTL took the {name} interrupt, which was not enabled"
        if not taken & ever:
            return f"the RTL took the {name} interrupt, which was not pending"
        if (first := _most_urgent(taken | always & armed)) != name:
            return f"the RTL took the {name} interrupt before the {first} one"
        return None

    def _lines(self) -> tuple[int, int]:
        """Those that were pending at some time in the window, and those that were all along."""
        cycles, pending, late = zip(*self._recent, strict=True)
        changed = (bool(self._edges) and self._edges[-1] >= cycles[0]) << Interrupt.EXTERNAL
        return reduce(or_, pending + late) | changed, reduce(and_, pending) & ~changed


def _most_urgent(lines: int) -> str | None:
    return next((line.name.lower() for line in Interrupt if lines >> line & 1), None)
