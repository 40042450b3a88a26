"""Takes a loop through constant placement, scheduling and allocation, and keeps the best try.

Registers are the one scarce thing: a constant kept in one saves a load, a spare one hides a
stall, and a preserved one must be saved first. A few splits are tried, and their cycles counted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from pqcore.codegen.kernel.bounds import IMMEDIATE
from pqcore.codegen.kernel.constants import Placement, place_constants
from pqcore.codegen.kernel.copies import with_copies
from pqcore.codegen.kernel.loop import Loop
from pqcore.codegen.kernel.ops import Advance, Op, Value
from pqcore.codegen.kernel.registers import (
    END_POINTER,
    PRESERVED,
    SCRATCH,
    TABLE_POINTER,
    allocate,
    live_counts,
)
from pqcore.codegen.kernel.scheduler import Policy, schedule
from pqcore.codegen.kernel.sequence import Body, sequence, stores_pair
from pqcore.codegen.kernel.squares import with_squares
from pqcore.timing import Timing

SPARES = range(7)
PAIRED_SPARES = (4, 7, 9, 12)  # twice the instructions are under way
PRESERVED_CHOICES = (0, 4, 8, len(PRESERVED))
SAVE_AND_RESTORE_CYCLES = 2
CROWDED = 8  # with this many live values, a paired loop would use every register it can get

GREEDY, CAUTIOUS, URGENT = Policy(), Policy(headroom=1), Policy(urgency=2)
# A store that cannot pair takes a cycle from the rest, so its place matters more.
LONE_STORE_POLICIES = (GREEDY, Policy(early_stores=True), Policy(early_stores=True, headroom=1))


@dataclass(frozen=True)
class Plan:
    loop: Loop
    constants: Placement
    body: Body
    pool: Sequence[str]
    policy: Policy

    @cached_property
    def registers(self) -> dict[Value, str]:
        return allocate(self.body.bundles, self.constants.residents, self.pool)

    @property
    def preserved(self) -> int:
        """How many of the preserved registers it uses, which are always the first ones."""
        return len(set(self.registers.values()).intersection(PRESERVED))


def plan_loop(loop: Loop, timing: Timing, already_saved: int) -> Plan:
    """`already_saved` preserved registers are free, because an earlier loop needed them."""
    loop.ops = with_copies(loop.ops)
    planner = _Planner(loop, timing, already_saved)
    if timing.pairs:
        planner.try_paired()
    else:
        planner.try_single()
    return min(planner.plans, key=planner.cycles)


class _Planner:
    def __init__(self, loop: Loop, timing: Timing, already_saved: int) -> None:
        self.loop = loop
        self.timing = timing
        self.already_saved = already_saved
        self.plans: list[Plan] = []

    def cycles(self, plan: Plan) -> int:
        saves = max(0, plan.preserved - self.already_saved)
        return self.loop.count * plan.body.cycles + SAVE_AND_RESTORE_CYCLES * saves

    def try_single(self) -> None:
        ops = self.loop.ops
        for pool in self._pools(END_POINTER):
            for spare in SPARES:
                if not (constants := place_constants(ops, len(pool), spare)):
                    continue
                body = self._try(constants, pool, GREEDY).body
                if body.cycles == len(ops) + sum(not each.invariant for each in constants.columns):
                    return  # no stall and no needless load: more registers cannot help
                if body.cycles == len(body.ops):
                    break  # no stall: more spare registers cannot help

    def try_paired(self) -> None:
        loop = self.loop
        if max(live_counts(loop.ops)) >= CROWDED:
            ops, pools = [*loop.ops, _branch_on_table(loop)], self._pools()[-1:]
        else:
            ops, pools = loop.ops, self._pools(END_POINTER)
        bodies = [ops]
        if loop.multiplier and loop.is_memory_heavy:
            bodies.insert(0, with_copies(with_squares(ops, loop.multiplier)))

        best = None
        for pool in pools:
            for body, spare in product(bodies, PAIRED_SPARES):
                if constants := place_constants(body, len(pool), spare):
                    self._try_policies(
                        constants, pool if constants.columns else [TABLE_POINTER, *pool]
                    )
            # An urgent schedule gains little from registers, so it says nothing of their worth.
            others = (each for each in self.plans if each.policy != URGENT)
            before, best = best, min(others, key=self.cycles, default=None)
            if best and best is before:
                break  # those registers did not pay, so more will not
        if best:
            self._try(best.constants, best.pool, CAUTIOUS)

    def _try_policies(self, constants: Placement, pool: Sequence[str]) -> None:
        if self._is_promising(constants, pool):
            for policy in [GREEDY, URGENT] if stores_pair(self.timing) else LONE_STORE_POLICIES:
                self._try(constants, pool, policy)

    def _is_promising(self, constants: Placement, pool: Sequence[str]) -> bool:
        """False if it has been tried, or could not win even with no stall and all else paired."""
        least = _least_cycles(constants.ops, self.timing)
        split = (pool, len(constants.residents), constants.mix)
        return not any(
            plan.body.cycles <= least
            or split == (plan.pool, len(plan.constants.residents), plan.constants.mix)
            for plan in self.plans
        )

    def _pools(self, *reserved: str) -> list[list[str]]:
        """The sets of registers to try, the smallest first."""
        reserved = (*reserved, *self.loop.fixed_registers, TABLE_POINTER)
        scratch = [register for register in SCRATCH if register not in reserved]
        choices = sorted({max(choice, self.already_saved) for choice in PRESERVED_CHOICES})
        return [[*scratch, *PRESERVED[:preserved]] for preserved in choices]

    def _try(self, constants: Placement, pool: Sequence[str], policy: Policy) -> Plan:
        slots = schedule(constants.ops, self.timing, len(pool) - len(constants.residents), policy)
        body = sequence(slots, _advances(self.loop, constants), self.timing)
        self.plans.append(Plan(self.loop, constants, body, pool, policy))
        return self.plans[-1]


def _least_cycles(ops: Sequence[Op], timing: Timing) -> int:
    """Each pipe takes an instruction a cycle. One that can pair with its like fits either pipe."""
    accesses = sum(op.address is not None for op in ops)
    in_main = sum(not op.address and not timing.may_pair(op.mnemonic, op.mnemonic) for op in ops)
    return max(accesses, in_main, (len(ops) + 1) // 2)


def _branch_on_table(loop: Loop) -> Op:
    """Ends the loop on a flag in its table, which frees the end pointer's register."""
    left = loop.constant("iterations left", range(loop.count)[::-1])
    return Op(mnemonic="bne", operands=(left, "zero"), sources=(left,), is_branch=True)


def _advances(loop: Loop, constants: Placement) -> list[Advance]:
    """The pointer updates that leave every later offset within reach."""
    steps = {
        pointer: step
        for pointer, step in loop.steps.items()
        if loop.offsets(pointer).low - loop.origin(pointer) - step >= IMMEDIATE.low
    }
    steps[TABLE_POINTER] = constants.table_step
    return [
        Advance(mnemonic="addi", operands=(pointer, pointer, step), pointer=pointer)
        for pointer, step in steps.items()
        if 0 < step <= IMMEDIATE.high
    ]
