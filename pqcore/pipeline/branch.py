"""Whether a branch is taken. It steers the same cycle's fetch, so every level of logic counts."""

from amaranth.hdl import Cat, Module, Mux, Value

from pqcore.units.logic import named
from pqcore.units.slow_wire import all_of, finished


def is_taken(
    m: Module, platform: object, funct3: Value, a: Value, b: Value, *, branch: Value, jump: Value
) -> Value:
    """High for a `jump`, and for a `branch` whose condition holds."""
    negated, is_unsigned, on_order = funct3

    # A carry chain of its own, which can lie next to the fetch logic. Its last stage forces it
    # high for all but an ordering branch, so that one LUT can decide every case.
    signs = (~is_unsigned).shift_left(31)
    forced = finished(m, platform, ~(branch & on_order))
    at_least = (Cat(1, a ^ signs, 1) + Cat(1, ~b ^ signs, forced))[34]
    pairs = Cat(a[n : n + 2] == b[n : n + 2] for n in range(0, 32, 2))
    equal = finished(m, platform, all_of(m, platform, finished(m, platform, pairs)))

    on_equality, flips = finished(m, platform, Cat(branch & ~on_order, Mux(branch, negated, jump)))
    taken = Mux(on_equality, equal, ~at_least) ^ flips
    return finished(m, platform, named(m, "taken", taken))
