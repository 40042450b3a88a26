"""Fetch: the program counter. It shows memory an address, and hands on the words that come back."""

from amaranth.hdl import Assert, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.pipeline.bus import FETCH_BUS, JUMP, FetchBus
from pqcore.pipeline.stages import FETCHED
from pqcore.units.mapper import late_mux


class Fetch(wiring.Component):
    """Fetch needs no buffer. When memory refuses, or the next stage holds, it asks again."""

    bus: FetchBus
    # Three stages can change the flow. The latest stage wins, since its instruction is the oldest.
    prediction: data.View
    jump: data.View  # from execute
    redirect: data.View  # from commit
    hold: Signal  # the next stage cannot take the words
    invalidate: Signal
    fetched: list[data.View]  # the word at `pc`, and the word after it if `width` is 2

    def __init__(self, *, width: int, reset_address: int | Value) -> None:
        self._reset_address = reset_address
        super().__init__(
            {
                "bus": Out(FETCH_BUS),
                "prediction": In(JUMP),
                "jump": In(JUMP),
                "redirect": In(JUMP),
                "hold": In(1),
                "invalidate": In(1),
                "fetched": Out(FETCHED).array(width),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bus, jump, redirect, prediction = self.bus, self.jump, self.redirect, self.prediction
        first, *others = self.fetched

        # The address that memory is answering. Addresses here count words.
        start = self._reset_address
        pc = Signal(30, init=start >> 2 if isinstance(start, int) else 0)
        m.d.sync += pc.eq(bus.address[2:])
        started = Signal()
        m.d.sync += started.eq(1)

        def drive(address: Signal, words_on: int) -> Value:
            """Sets `address` to the next pc plus `words_on`. Gives what it is if there is no jump.

            The choices come late, so the addition is made before each of them.
            """

            def plus(word_address: Value, words: int) -> Value:
                return (word_address + words)[:30] if words else word_address

            following = plus(pc, words_on + 1)
            if others:
                following = Mux(bus.has_next, plus(pc, words_on + 2), following)
            usual = Mux(bus.valid & ~self.hold, following, plus(pc, words_on))
            usual = Mux(prediction.taken, plus(prediction.target[2:], words_on), usual)
            usual = Mux(redirect.taken, plus(redirect.target[2:], words_on), usual)
            if isinstance(start, Value):  # a simulator starts each program at its own entry point
                usual = Mux(started, usual, plus(start[2:], words_on))
            target = plus(jump.target[2:], words_on)
            m.d.comb += address[2:].eq(late_mux(m, jump.taken, target, usual))
            return usual

        m.d.comb += bus.unless_jump[2:].eq(drive(bus.address, 0))
        m.d.comb += [bus.jump.eq(jump), bus.invalidate.eq(self.invalidate)]

        m.d.comb += [
            first.valid.eq(bus.valid & ~prediction.taken),
            first.error.eq(bus.error),
            first.pc[2:].eq(pc),
            first.word.eq(bus.word),
        ]
        for second in others:
            drive(bus.next_address, 1)
            m.d.comb += [
                second.valid.eq(first.valid & bus.has_next),
                second.error.eq(bus.error),
                second.pc[2:].eq(pc + 1),
                second.word.eq(bus.next_word),
            ]

        m.d.sync += Assert(~(jump.taken & redirect.taken), "a cancelled instruction jumps")
        return m
