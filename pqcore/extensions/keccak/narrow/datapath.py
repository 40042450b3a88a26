"""Keccak's five steps on one word of every lane, in the order rho, pi, chi, iota, theta.

Words arrive in rising order. Rho and theta each need a few bits of the word before, which wait in
registers.
"""

from functools import reduce
from operator import xor

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pqcore.reference.keccak import LANES, ORIGINS, ROTATIONS, lane
from pqcore.units.logic import named, registered


class Datapath(wiring.Component):
    """With `mixing` and `passing` both low, every new word is `digit`."""

    words: list[Signal]
    mixing: Signal  # the words go through rho, pi, chi and iota
    passing: Signal  # they go straight to theta
    theta: Signal
    constant: Signal  # iota's
    digit: Signal  # it is xored into every lane
    new_words: list[Signal]

    def __init__(self, slices: int) -> None:
        super().__init__(
            {
                "words": In(slices).array(LANES),
                **dict.fromkeys(("mixing", "passing", "theta"), In(1)),
                **dict.fromkeys(("constant", "digit"), In(slices)),
                "new_words": Out(slices).array(LANES),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        slices = len(self.digit)
        # The RAM's addresses have done the rest of each rotation.
        moved = [
            _shifted(m, f"lane{origin}", self.words[origin], ROTATIONS[origin] % slices)
            for origin in ORIGINS
        ]
        mixed = []
        for index in range(LANES):
            y, x = divmod(index, 5)
            chi = moved[index] ^ (~moved[lane(x + 1, y)] & moved[lane(x + 2, y)])
            iota = chi ^ self.constant if index == 0 else chi
            mixed.append(named(m, f"mixed{index}", Mux(self.mixing, iota, 0)))

        # Choosing between two parities is smaller than choosing between two words in each lane.
        parities = [
            named(m, f"parity{x}", _parity(mixed, x) ^ Mux(self.passing, _parity(self.words, x), 0))
            for x in range(5)
        ]
        for x in range(5):
            both = parities[x - 1] ^ _shifted(m, f"column{x}", parities[(x + 1) % 5], 1)
            effect = named(m, f"effect{x}", Mux(self.theta, both, 0) ^ self.digit)
            for index in range(x, LANES, 5):
                passed = Mux(self.passing, self.words[index], 0)
                m.d.comb += self.new_words[index].eq(mixed[index] ^ passed ^ effect)
        return m


def _shifted(m: Module, name: str, word: Value, amount: int) -> Value:
    """The word moved up, with the top of the last cycle's word below it."""
    if amount == 0:
        return word
    carried = registered(m, f"{name}_carried", word[-amount:])
    return named(m, f"{name}_shifted", Cat(carried, word[:-amount]))


def _parity(words: list[Signal], x: int) -> Value:
    return reduce(xor, words[x::5])
