"""A list scheduler for one loop body, on a core that issues in order, singly or in pairs.

The body arrives in an order that fits the registers. Each cycle takes the earliest instruction
that is ready, and then the earliest that may pair with it, but lets one overtake only if what
remains still fits. So it never has to spill, and as soon as a store frees a register, a load of the
next group takes it: the groups of a body overlap as a software pipeline.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from pqcore.codegen.kernel.ops import Op, Value
from pqcore.codegen.kernel.registers import live_counts
from pqcore.timing import Timing

WINDOW = 64  # how far ahead to look for an instruction that is ready
FAR = 12  # overtaking more instructions than this must leave the policy's headroom
NEVER = 1 << 30


@dataclass(frozen=True, kw_only=True)
class Policy:
    """Choices that suit some loops and not others."""

    headroom: int = 0  # registers that distant loads leave to the instructions before them
    early_stores: bool = False  # a store goes before a lone load, or when all is full
    urgency: int = 0  # how many places an instruction gains for each cycle that waits on it


@dataclass(frozen=True)
class Slot:
    """What issues in one cycle."""

    ops: tuple[Op, ...]
    reversible: bool = False  # a pair that fits the registers in the other order too


def schedule(ops: Sequence[Op], timing: Timing, registers: int, policy: Policy) -> list[Slot]:
    return _Scheduler(ops, timing, registers, policy).run()


class _Scheduler:
    def __init__(self, ops: Sequence[Op], timing: Timing, registers: int, policy: Policy) -> None:
        self.waiting = list(ops)
        self.timing = timing
        self.may_pair = cache(timing.may_pair)
        self.registers = registers
        self.policy = policy
        self.cycle = 0
        self.live = 0
        # What `live` would be after each waiting instruction, if they were to issue in order.
        self.live_after = live_counts(ops)[1:]
        self.readers: dict[Value, list[Op]] = defaultdict(list)  # those still waiting, in order
        for op in ops:
            for source in op.variables:
                self.readers[source].append(op)
        self.born = {op: sum(result in self.readers for result in op.results) for op in ops}
        self.written_at: dict[Value, int] = {}
        self.ready_at = {op: NEVER if op.variables else 0 for op in ops}
        self.chain: dict[Op, int] = {}  # the cycles of the longest chain that each one begins
        for op in reversed(ops):
            later = (self.chain[each] for x in op.results for each in self.readers.get(x, ()))
            own = timing.latencies[op.mnemonic] if op.results else 0
            self.chain[op] = own + max(later, default=0)

    def run(self) -> list[Slot]:
        slots = []
        while self.waiting:
            if first := self._choose_first():
                slots.append(self._fill(first))
            self.cycle += 1
        return slots

    def _fill(self, first: Op) -> Slot:
        growth = self._issue(first)
        second = self._choose(beside=first) if self.timing.pairs else None
        if second is None:
            return Slot((first,))
        self._issue(second)
        fits = self.live - growth + self._unread(second) <= self.registers
        return Slot((first, second), fits and not first.variables & second.variables)

    def _choose_first(self) -> Op | None:
        op = self._choose(beside=None)
        if op and self.policy.early_stores and (op.address or self.live == self.registers):
            stores = (each for each in self.waiting[:WINDOW] if each.address and not each.results)
            return next((each for each in stores if self.ready_at[each] <= self.cycle), op)
        return op

    def _choose(self, *, beside: Op | None) -> Op | None:
        # Nothing waits for a store, so stores are saved for cycles that would otherwise be lost.
        store = None
        candidates: dict[Op, int] = {}
        # A pair cannot write one register twice, so even an unread result keeps its own.
        peak = self.live + (self._unread(beside) if beside else 0)
        for distance, op in enumerate(self.waiting[:WINDOW]):
            if self.ready_at[op] <= self.cycle and self._may_issue(op, beside):
                if not op.results:
                    store = store or op
                elif peak + self._room_needed(op, distance) <= self.registers:
                    if not self.policy.urgency:
                        return op
                    candidates[op] = distance - self.policy.urgency * self.chain[op]
            if self.live_after[distance] > peak:
                peak = self.live_after[distance]
        return min(candidates, key=candidates.__getitem__, default=store)

    def _room_needed(self, op: Op, distance: int) -> int:
        growth = self._growth(op) + (self._unread(op) if op.needs_spare else 0)
        return growth + self.policy.headroom if growth > 0 and distance > FAR else growth

    def _may_issue(self, op: Op, beside: Op | None) -> bool:
        if beside and not self.may_pair(beside.mnemonic, op.mnemonic):
            return False
        if op.is_branch:
            return len(self.waiting) == 1
        return not op.in_place or all(len(self.readers[each]) == 1 for each in op.overwritten)

    def _unread(self, op: Op) -> int:
        return len(op.results) - self.born[op]

    def _growth(self, op: Op) -> int:
        """How many more registers are in use once `op` issues."""
        growth = self.born[op]
        for source in op.variables:
            growth -= len(self.readers[source]) == 1
        return growth

    def _issue(self, op: Op) -> int:
        """Returns its growth."""
        growth, position = self._growth(op), self.waiting.index(op)
        self.live += growth
        del self.waiting[position], self.live_after[position]

        # Over the instructions that it overtook, its results live sooner and its sources less long.
        self._add_live(0, position, self.born[op])
        for source in op.variables:
            readers = self.readers[source]
            was_last = readers[-1] is op
            readers.remove(op)
            if was_last:
                self._add_live(self.waiting.index(readers[-1]) if readers else 0, position, -1)

        latency = self.timing.latencies[op.mnemonic]
        self.written_at |= dict.fromkeys(op.results, self.cycle + latency)
        for result in op.results:
            for reader in self.readers.get(result, ()):
                times = (self.written_at.get(source, NEVER) for source in reader.variables)
                self.ready_at[reader] = max(times)
        return growth

    def _add_live(self, start: int, stop: int, change: int) -> None:
        self.live_after[start:stop] = [live + change for live in self.live_after[start:stop]]
