"""A branch's comparison. It steers the same cycle's fetch, so every level of logic counts."""

from amaranth.hdl import Cat, Const, Module, Value

from pqcore.units.logic import named
from pqcore.units.mapper import barrier


def comparison(
    m: Module, a: Value, b: Value, *, on_order: Value, signed: Value, enabled: Value, flipped: Value
) -> Value:
    """(enabled & (a >= b if on_order else a == b)) ^ flipped.

    All of it is one carry chain. The carry out of a - b says that a >= b. Each further stage passes
    that carry on only if one more condition holds, and the last stage's sum flips it.
    """
    signs = signed.shift_left(31)
    agreeing = barrier(m, Cat(a[n : n + 2] == b[n : n + 2] for n in range(0, 32, 2)))
    if_equal = Cat(on_order | agreeing[n : n + 3].all() for n in range(0, len(agreeing), 3))
    conditions = barrier(m, Cat(if_equal, enabled))
    total = Cat(Const(1), a ^ signs, conditions, barrier(m, flipped)) + Cat(Const(1), ~b ^ signs)
    return barrier(m, named(m, "comparison", total[33 + len(conditions)]))
