"""Takes a loop through constant placement, scheduling and allocation, and keeps the best try.

Registers are the one scarce thing: a constant kept in one saves a load, a spare one hides a
stall, and a preserved one must be saved first. A few splits are tried, and their cycles counted.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pqcore.codegen.ntt.constants import Placement, place_constants
from pqcore.codegen.ntt.loop import Loop, Value
from pqcore.codegen.ntt.registers import END_POINTER, PRESERVED, SCRATCH, TABLE_POINTER, allocate
from pqcore.codegen.ntt.scheduler import Schedule, schedule

MAX_SPARE = 6
PRESERVED_CHOICES = (0, 4, 8, len(PRESERVED))
SAVE_AND_RESTORE_CYCLES = 2


@dataclass(frozen=True)
class Plan:
    loop: Loop
    constants: Placement
    body: Schedule
    registers: dict[Value, str]

    @property
    def preserved(self) -> int:
        """How many of the preserved registers it uses, which are always the first ones."""
        return len(set(self.registers.values()).intersection(PRESERVED))


def plan_loop(loop: Loop, latencies: Mapping[str, int], already_saved: int) -> Plan:
    """`already_saved` preserved registers are free, because an earlier loop needed them."""

    def cycles(plan: Plan) -> int:
        saves = max(0, plan.preserved - already_saved)
        return loop.count * plan.body.cycles + SAVE_AND_RESTORE_CYCLES * saves

    return min(_plans(loop, latencies, already_saved), key=cycles)


def _plans(loop: Loop, latencies: Mapping[str, int], already_saved: int) -> Iterator[Plan]:
    reserved = (*loop.pointers, END_POINTER, TABLE_POINTER)
    scratch = [register for register in SCRATCH if register not in reserved]
    for preserved in sorted({max(choice, already_saved) for choice in PRESERVED_CHOICES}):
        pool = [*scratch, *PRESERVED[:preserved]]
        for spare in range(MAX_SPARE + 1):
            if not (constants := place_constants(loop.ops, len(pool), spare)):
                continue
            body = schedule(constants.ops, latencies, len(pool) - len(constants.residents))
            yield Plan(loop, constants, body, allocate(body.ops, constants.residents, pool))
            if body.cycles == len(loop.ops) + sum(not each.invariant for each in constants.columns):
                return  # no stall and no needless load: more registers cannot help
            if body.cycles == len(body.ops):
                break  # no stall: more spare registers cannot help
