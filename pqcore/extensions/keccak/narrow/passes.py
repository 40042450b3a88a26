"""Counts the passes over the state. A pass reads every word once, and writes it back changed.

A permutation's first pass works in place, and the other 24 go from one bank to the other, so the
state ends where it began. To clear both banks, the last two passes run alone and write zeros.
"""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pqcore.reference.keccak import ROUND_CONSTANTS
from pqcore.units.logic import from_table, registered

from .timing import BANKS, PASSES, PRIMING, Shape


class Passes(wiring.Component):
    idle: Signal  # the next two count only while this is high
    start: Signal
    clears: Signal  # or else it permutes

    running: Signal  # from reset too, which clears
    ending: Signal  # in its last cycle
    read_word: Signal
    read_bank: Signal
    writing: Signal
    write_word: Signal
    write_bank: Signal
    # For the datapath.
    mixing: Signal
    passing: Signal
    theta: Signal
    constant: Signal

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        flags = ("ending", "read_bank", "writing", "write_bank", "mixing", "passing", "theta")
        super().__init__(
            {
                **dict.fromkeys(("idle", "start", "clears"), In(1)),
                "running": Out(1, init=1),
                **dict.fromkeys(flags, Out(1)),
                **dict.fromkeys(("read_word", "write_word"), Out(range(shape.words))),
                "constant": Out(shape.slices),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        words = self._shape.words
        number = Signal(range(PASSES), init=PASSES - BANKS)
        step = Signal(range(-PRIMING, words + 1), init=-PRIMING)  # the word that is being read
        is_last_pass = number == PASSES - 1
        pass_ends = Signal()  # it writes its last word, and reads none
        with m.If(self.idle):
            m.d.sync += [
                self.running.eq(self.start),
                number.eq(Mux(self.clears, PASSES - BANKS, 0)),
                self.passing.eq(self.start & ~self.clears),
                self.theta.eq(self.start & ~self.clears),
            ]
        with m.Elif(pass_ends):
            m.d.sync += [
                self.running.eq(~is_last_pass),
                number.eq(number + 1),
                self.passing.eq(0),
                self.mixing.eq(self.theta),
                self.theta.eq(self.theta & (number != PASSES - 2)),
            ]
        m.d.sync += [
            step.eq(Mux(self.running & ~pass_ends, step + 1, -PRIMING)),
            pass_ends.eq(step == words - 1),
            self.write_word.eq(self.read_word),
            self.writing.eq((step >= 0) & ~pass_ends),
        ]
        constant = registered(m, "constant", from_table([0, *ROUND_CONSTANTS], number))
        m.d.comb += [
            self.ending.eq(pass_ends & is_last_pass),
            self.read_word.eq(step),
            self.read_bank.eq(self.mixing & ~number[0]),
            self.write_bank.eq(self.running & number[0]),
            self.constant.eq(constant.word_select(self.write_word, self._shape.slices)),
        ]
        return m
