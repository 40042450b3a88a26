"""A branch's comparison. It steers the same cycle's fetch, so every level of logic counts."""

from amaranth.hdl import Cat, Module, Mux, Value

from pqcore.units.logic import named
from pqcore.units.mapper import all_of, barrier


def comparison(
    m: Module, a: Value, b: Value, *, equal: Value, less: Value, signed: Value, inverted: Value
) -> Value:
    """(equal & (a == b) | less & (a < b)) ^ inverted. At most one of the first two is high."""
    # A carry chain of its own, which can lie next to the fetch logic. Its last stage forces it
    # high unless `less`, so that one LUT can decide every case.
    signs = signed.shift_left(31)
    at_least = (Cat(1, a ^ signs, 1) + Cat(1, ~b ^ signs, barrier(m, ~less)))[34]
    two_bits_agree = Cat(a[n : n + 2] == b[n : n + 2] for n in range(0, 32, 2))
    same = barrier(m, all_of(m, barrier(m, two_bits_agree)))

    on_equality, flips = barrier(m, Cat(equal, inverted))
    return barrier(m, named(m, "comparison", Mux(on_equality, same, ~at_least) ^ flips))
