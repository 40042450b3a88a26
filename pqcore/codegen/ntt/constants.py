"""Where a loop's constants live: a few in registers throughout, the rest in a table."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pqcore.codegen.ntt.loop import WORD_BYTES, Address, Constant, Op, Value
from pqcore.codegen.ntt.registers import TABLE_POINTER, live_counts

SOON = 8  # a constant needed again within this many instructions is worth a spare register


@dataclass(frozen=True)
class Placement:
    residents: list[Constant]  # set before the loop
    columns: list[Constant]  # of the table, which has a row for each iteration
    ops: list[Op]  # the body, with loads from the table


def place_constants(ops: Sequence[Op], registers: int, spare: int) -> Placement | None:
    """Fits the body into `registers`, or returns None.

    It tries to leave `spare` of them free, for the scheduler to overlap instructions with.
    """
    live = live_counts(ops)
    uses: dict[Constant, deque[int]] = defaultdict(deque)
    for position, op in enumerate(ops):
        for constant in _constants(op):
            uses[constant].append(position)

    # Between equally busy constants, prefer one that needs a register at a crowded moment anyway.
    invariants = sorted(
        (constant for constant in uses if constant.invariant),
        key=lambda constant: (-len(uses[constant]), -max(live[use] for use in uses[constant])),
    )
    residents = invariants[: max(0, registers - max(live) - spare)]
    columns = [constant for constant in uses if constant not in residents]
    registers -= len(residents)

    loaded: dict[Value, Value] = {}
    placed = []

    def evict(position: int, room: int, keep: Sequence[Constant]) -> None:
        """Belady's rule: forget first what is needed last."""
        others = [each for each in columns if each in loaded and each not in keep]
        for constant in sorted(others, key=lambda each: -uses[each][0]):
            soon = uses[constant][0] - position <= SOON
            if len(loaded) > (room if soon else room - spare):
                del loaded[constant]

    for position, op in enumerate(ops):
        needed = [constant for constant in _constants(op) if constant not in residents]
        for constant in needed:
            uses[constant].popleft()
            if constant not in loaded:
                loaded[constant] = Value()
                placed.append(_load(loaded[constant], constant, columns.index(constant)))
        evict(position, registers - live[position], keep=needed)
        if len(loaded) + live[position] > registers:
            return None
        placed.append(_substitute(op, loaded))
        for constant in needed:
            if not uses[constant]:
                del loaded[constant]
        evict(position, registers - live[position + 1], keep=())
    return Placement(residents, columns, placed)


def _constants(op: Op) -> list[Constant]:
    return [source for source in op.sources if isinstance(source, Constant)]


def _load(value: Value, constant: Constant, column: int) -> Op:
    address = Address(TABLE_POINTER, column * WORD_BYTES)
    return Op(mnemonic="lw", operands=(value, address), results=(value,), comment=constant.name)


def _substitute(op: Op, loaded: dict[Value, Value]) -> Op:
    operands = (loaded.get(each, each) if isinstance(each, Value) else each for each in op.operands)
    sources = (loaded.get(source, source) for source in op.sources)
    return replace(op, operands=tuple(operands), sources=tuple(sources))
