"""Small pieces of logic that several datapaths share."""

import operator
from collections.abc import Container, Iterable, Sequence
from functools import reduce

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value


def one_hot_mux(choices: Iterable[tuple[Value, Value]]) -> Value:
    """The value whose condition holds, or zero. With no priority, it is two LUTs deep."""
    terms = [Mux(condition, value, 0) for condition, value in choices]
    return reduce(operator.or_, terms) if terms else Const(0)


def at_most_one(bits: Value) -> Value:
    """Whether no two bits are set, as a one-hot choice needs."""
    return (bits & (bits - 1)) == 0


def from_table(table: Sequence[int], index: Value) -> Value:
    """Plain logic, which on a few bits beats arithmetic. Past the table's end it is zero."""
    columns = (
        sum((entry >> bit & 1) << row for row, entry in enumerate(table))
        for bit in range(max(table).bit_length())
    )
    return Cat(Const(each, 1 << len(index)).bit_select(index, 1) if each else 0 for each in columns)


def named(m: Module, name: str, value: Value) -> Signal:
    """`value` as a signal.

    Simulators evaluate an unnamed expression again at each use, and waveforms do not show it.
    """
    signal = Signal(value.shape(), name=name, reset_less=True)
    m.d.comb += signal.eq(value)
    return signal


def registered(m: Module, name: str, value: Value) -> Signal:
    """Flip-flops that take `value` in every cycle, and so show it a cycle later."""
    signal = Signal(value.shape(), name=name, reset_less=True)
    m.d.sync += signal.eq(value)
    return signal


def registered_if(is_cut: bool, m: Module, name: str, value: Value) -> Signal:
    """For a place where a datapath may be cut into two stages."""
    return registered(m, name, value) if is_cut else named(m, name, value)


def delayed(m: Module, name: str, value: Value, cycles: int = 1) -> Value:
    for cycle in range(cycles):
        value = registered(m, f"{name}_{cycle + 1}", value)
    return value


class Along(dict[str, Value]):
    """Values that wait beside a calculation, with a register wherever that has one."""

    def __init__(self, m: Module, cuts: Container[str], **values: Value) -> None:
        super().__init__(values)
        self._m, self._cuts = m, cuts

    def keep_up(self, step: str) -> None:
        if step in self._cuts:
            for name, value in self.items():
                self[name] = registered(self._m, f"{name}_at_{step}", value)


def count(m: Module, counter: Signal, *, step: Value, loads: Sequence[Value], word: Value) -> None:
    """A 64-bit counter. `loads` puts `word` in its low or high half, in place of that count."""
    if len(step) > 1:
        total = counter + Mux(Cat(loads).any(), 0, step)
        for half, load in enumerate(loads):
            m.d.sync += counter.word_select(half, 32).eq(Mux(load, word, total[32 * half :]))
        return
    counts = step & ~Cat(loads).any()
    for half, load in enumerate(loads):
        # The sum is not used during a load. Adding `load` to every bit lets an iCE40 fit a bit's
        # adder and multiplexer in one cell, since they then share an input.
        bits = counter.word_select(half, 32)
        carry = named(m, f"{counter.name}_carry{half}", counts & counter[: 32 * half].all())
        total = (Cat(1, bits) + Cat(carry, load.replicate(32)))[1:33]
        m.d.sync += bits.eq(Mux(load, word, total))
