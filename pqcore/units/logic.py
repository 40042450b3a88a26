"""Small pieces of logic that several datapaths share."""

import operator
from collections.abc import Iterable
from functools import reduce

from amaranth.hdl import Const, Module, Mux, Signal, Value


def one_hot_mux(choices: Iterable[tuple[Value, Value]]) -> Value:
    """The value whose condition holds, or zero. With no priority, it is two LUTs deep."""
    terms = [Mux(condition, value, 0) for condition, value in choices]
    return reduce(operator.or_, terms) if terms else Const(0)


def named(m: Module, name: str, value: Value, *, registered: bool = False) -> Signal:
    """`value` as a signal: in this cycle, or in the next if `registered`.

    Simulators evaluate an unnamed expression again at each use, and waveforms do not show it.
    """
    signal = Signal(value.shape(), name=name, reset_less=True)
    m.d["sync" if registered else "comb"] += signal.eq(value)
    return signal
