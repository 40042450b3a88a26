"""A list scheduler for one loop body, on a core that issues one instruction a cycle, in order.

The body arrives in an order that fits the registers. Each cycle takes the earliest instruction
that is ready, but lets it overtake only if what remains still fits. So it never has to spill.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pqcore.codegen.ntt.loop import Op, Value
from pqcore.codegen.ntt.registers import variables

WINDOW = 64  # how far ahead to look for an instruction that is ready


@dataclass(frozen=True)
class Schedule:
    ops: list[Op]
    cycles: int


def schedule(ops: Sequence[Op], latencies: Mapping[str, int], registers: int) -> Schedule:
    return _Scheduler(ops, latencies, registers).run()


class _Scheduler:
    def __init__(self, ops: Sequence[Op], latencies: Mapping[str, int], registers: int) -> None:
        self.waiting = list(ops)
        self.latencies = latencies
        self.registers = registers
        self.cycle = 0
        self.live = 0
        self.ready_at: dict[Value, int] = {}
        self.sources = {op: variables(op) for op in ops}
        self.readers: dict[Value, list[Op]] = defaultdict(list)  # those still waiting, in order
        for op in ops:
            for source in self.sources[op]:
                self.readers[source].append(op)
        self.born = {op: sum(result in self.readers for result in op.results) for op in ops}

    def run(self) -> Schedule:
        issued = []
        while self.waiting:
            if op := self._choose():
                self._issue(op)
                issued.append(op)
            self.cycle += 1
        return Schedule(issued, self.cycle)

    def _choose(self) -> Op | None:
        # Nothing waits for a store, so stores are saved for cycles that would otherwise be lost.
        store = None
        live = peak = self.live  # if the instructions passed over were to issue in order
        for op in self.waiting[:WINDOW]:
            if self._is_ready(op):
                if not op.results:
                    store = store or op
                elif peak + self._growth(op) <= self.registers:
                    return op
            live += self.born[op] - sum(self.readers[each][-1] is op for each in self.sources[op])
            peak = max(peak, live)
        return store

    def _is_ready(self, op: Op) -> bool:
        for source in self.sources[op]:
            if source not in self.ready_at or self.ready_at[source] > self.cycle:
                return False
        return all(len(self.readers[source]) == 1 for source in op.overwritten)

    def _growth(self, op: Op) -> int:
        """How many more registers are in use once `op` issues."""
        return self.born[op] - sum(len(self.readers[source]) == 1 for source in self.sources[op])

    def _issue(self, op: Op) -> None:
        self.live += self._growth(op)
        self.waiting.remove(op)
        for source in self.sources[op]:
            self.readers[source].remove(op)
        for result in op.results:
            self.ready_at[result] = self.cycle + self.latencies[op.mnemonic]
