"""Logic in a shape that Yosys's LUT mapper would not find, and the two hints that keep it so.

Yosys knows neither the ECP5 block RAM's delay nor the long routes to a large RAM, and to save a LUT
it will put a late signal at the bottom of a deep tree. A hint does not change what the circuit
does, and leaves no cell behind. So each helper here means just what its first line says.
"""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from amaranth.hdl import Cat, Elaboratable, Instance, Module, Mux, Signal, Value

from pqcore.units.logic import one_hot_mux

# Boxes and their picoseconds. The mapper cannot see into them; the flow then makes them wires.
_DELAYS = {"slow_wire": 1000, "barrier_wire": 1}
BOXES_FOR_MAPPING = "".join(
    f"(* abc9_box, blackbox *) module {name}(input i, output o);\n"
    f"specify (i => o) = {delay}; endspecify endmodule\n"
    for name, delay in _DELAYS.items()
)
BOXES_AS_WIRES = "".join(
    f"module {name}(input i, output o); assign o = i; endmodule\n" for name in _DELAYS
)

Choice = tuple[Value, Value]  # a condition, and the value that it picks


class _Hint(Elaboratable):
    def __init__(self, value: Value, boxes: Sequence[str]) -> None:
        self._value, self._boxes = value, boxes
        self.result = Signal(len(value), name=boxes[0])

    def elaborate(self, platform: object) -> Module:
        m, value = Module(), self._value
        if platform is not None:  # a simulator, or Verilog for another flow, has no boxes
            for box in self._boxes:
                before, value = value, Signal(len(value), name=box)
                for bit in range(len(value)):
                    m.submodules += Instance(box, i_i=before[bit], o_o=value[bit])
        m.d.comb += self.result.eq(value)
        return m


def _hinted(m: Module, value: Value, boxes: Sequence[str]) -> Value:
    m.submodules += (hint := _Hint(value, boxes))
    return hint.result


def slow(m: Module, value: Value, *, nanoseconds: int) -> Value:
    """`value`, which the mapper takes to arrive that much later."""
    return _hinted(m, value, ["slow_wire"] * nanoseconds)


def barrier(m: Module, value: Value) -> Value:
    """`value`, whose logic the mapper may not mix with what follows."""
    return _hinted(m, value, ["barrier_wire"])


def late_mux(m: Module, late: Value, yes: Value, no: Value) -> Value:
    """Mux(late, yes, no), with the last level of logic kept for `late`."""
    return Mux(late, yes, barrier(m, no))


def late_or(m: Module, late: Value, early: Value) -> Value:
    """late | early, with the last level of logic kept for `late`."""
    return late | barrier(m, early)


def all_of(m: Module, bits: Value) -> Value:
    """bits.all(), in the fewest levels of 4-input LUTs."""
    while len(bits) > 4:
        bits = barrier(m, Cat(bits[n : n + 4].all() for n in range(0, len(bits), 4)))
    return bits.all()


def all_at_once(m: Module, bits: Value) -> Value:
    """bits.all(), for bits that each take long to make, and so are made side by side."""
    return barrier(m, bits).all()


def any_of(m: Module, bits: Value) -> Value:
    """bits.any(), for the same."""
    return ~all_of(m, ~barrier(m, bits))


def first_set(m: Module, bits: Value) -> tuple[Value, Value]:
    """`bits` with only the lowest of its ones left, and whether it has none."""
    groups: list[Value] = []
    if len(bits) > 4:  # too many for one LUT, and the mapper would make a chain of them
        bits = barrier(m, bits)
        groups = [barrier(m, bits[n : n + 4].any()) for n in range(0, len(bits) - 3, 4)]

    def none_below(n: int) -> Value:
        whole = groups[: n // 4]
        return ~Cat(*whole, bits[4 * len(whole) : n]).any()

    return Cat(bit & none_below(n) for n, bit in enumerate(bits)), none_below(len(bits))


def wide_mux(m: Module, choices: Sequence[Choice]) -> Value:
    """one_hot_mux(choices), as a tree where the mapper would make a chain."""
    twos = [barrier(m, one_hot_mux(choices[n : n + 2])) for n in range(0, len(choices), 2)]
    return reduce(or_, (barrier(m, reduce(or_, twos[n : n + 4])) for n in range(0, len(twos), 4)))


def widely_used(m: Module, value: Value) -> Value:
    """`value`, each bit of which drives a whole word of logic across the chip."""
    return slow(m, value, nanoseconds=6)


def from_small_ram(m: Module, value: Value) -> Value:
    """`value`, which is read from a RAM made of LUTs."""
    return slow(m, value, nanoseconds=5)
