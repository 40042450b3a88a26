"""Register allocation. The earlier steps have made sure that the values fit, so nothing spills."""

from collections import Counter
from collections.abc import Sequence

from pqcore.codegen.ntt.loop import Constant, Op, Value

END_POINTER = "t0"  # where the first argument's pointer stops
TABLE_POINTER = "t1"

# sp, gp and tp are in neither list: an interrupt handler may rely on them.
SCRATCH = (*(f"t{number}" for number in range(7)), *(f"a{number}" for number in range(8)))
PRESERVED = (*(f"s{number}" for number in range(12)), "ra")  # each costs a store and a load


def variables(op: Op) -> set[Value]:
    """The sources that hold a register only until their last use."""
    return {source for source in op.sources if not isinstance(source, Constant)}


def use_counts(ops: Sequence[Op]) -> Counter[Value]:
    return Counter(source for op in ops for source in variables(op))


def live_counts(ops: Sequence[Op]) -> list[int]:
    """How many variables hold a register before each instruction, and after the last."""
    uses = use_counts(ops)
    counts = [0]
    for op in ops:
        uses.subtract(variables(op))
        born = sum(uses[result] > 0 for result in op.results)
        counts.append(counts[-1] + born - sum(uses[source] == 0 for source in variables(op)))
    return counts


def allocate(
    ops: Sequence[Op], residents: Sequence[Constant], pool: Sequence[str]
) -> dict[Value, str]:
    """Gives each value the earliest register of `pool` that is free."""
    assigned: dict[Value, str] = dict(zip(residents, pool, strict=False))
    free = set(pool[len(residents) :])
    uses = use_counts(ops)
    for op in ops:
        uses.subtract(variables(op))
        free |= {assigned[source] for source in variables(op) if not uses[source]}
        for position, result in enumerate(op.results):
            register = assigned[op.sources[position]] if op.in_place else min(free, key=pool.index)
            assigned[result] = register
            free.remove(register)
        free |= {assigned[result] for result in op.results if not uses[result]}
    return assigned
