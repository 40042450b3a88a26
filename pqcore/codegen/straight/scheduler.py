"""Reorders instructions that have their registers, so that none waits and as many as can pair."""

from collections.abc import Iterator, Sequence

from pqcore.codegen.straight.code import Address, Op
from pqcore.timing import Timing

WINDOW = 24  # how far ahead to look


def schedule(ops: Sequence[Op], timing: Timing) -> list[Op]:
    waiting, order = list(ops), []
    ready_at: dict[str | Address, int] = {}
    cycle = 0
    while waiting:
        issued: list[Op] = []
        for _ in range(2 if timing.pairs else 1):
            choices = [
                op
                for op in _movable(waiting[:WINDOW])
                if all(ready_at.get(source, 0) <= cycle for source in op.reads)
                and all(_may_pair(first, op, timing) for first in issued)
            ]
            if choices:
                # A load goes as soon as its register is free, well ahead of its use.
                op = min(choices, key=lambda each: each.mnemonic != "lw")
                waiting.remove(op)
                issued.append(op)
                latency = timing.latencies[op.mnemonic] if op.targets else 1
                ready_at |= dict.fromkeys(op.writes, cycle + latency)
        order += issued
        cycle += 1
    return order


def _may_pair(first: Op, second: Op, timing: Timing) -> bool:
    return first.writes.isdisjoint(second.writes) and timing.may_pair(
        first.mnemonic, second.mnemonic
    )


def _movable(ops: Sequence[Op]) -> Iterator[Op]:
    """Those that may overtake all before them."""
    read, written = set[str | Address](), set[str | Address]()
    for op in ops:
        if (
            read.isdisjoint(op.writes)
            and written.isdisjoint(op.writes)
            and written.isdisjoint(op.reads)
        ):
            yield op
        read |= op.reads
        written |= op.writes
