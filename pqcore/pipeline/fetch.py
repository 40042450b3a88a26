"""Fetch: chooses the next address. The word that comes back is the decode stage's instruction."""

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.pipeline.bus import FETCH_BUS, JUMP, FetchBus
from pqcore.units.slow_wire import finished

PORTS = {
    "bus": Out(FETCH_BUS),
    "jump": In(JUMP),
    "redirect": In(JUMP),
    "hold": In(1),
    "valid": Out(1),
    "pc": Out(32),
    "error": Out(1),
    "word": Out(32),
}


class FetchAddress:
    """The address that memory is answering, and what overrides the choice of the next."""

    def __init__(self, start: int | Value) -> None:
        self._start = start
        self.word_address = Signal(30, init=start >> 2 if isinstance(start, int) else 0)

    def drive(
        self,
        m: Module,
        platform: object,
        bus: FetchBus,
        address: Value,
        *,
        jump: data.View,
    ) -> None:
        if isinstance(self._start, Value):  # a simulator starts each program at its own entry point
            started = Signal()
            m.d.sync += started.eq(1)
            address = Mux(started, address, self._start)

        usual, aligned = finished(m, platform, address[2:]), Const(0, 2)
        m.d.sync += self.word_address.eq(bus.address[2:])
        m.d.comb += [
            bus.jump.eq(jump),
            bus.unless_jump.eq(Cat(aligned, usual)),
            bus.address.eq(Cat(aligned, Mux(jump.taken, jump.target[2:], usual))),
        ]


class Fetch(wiring.Component):
    """To hold an instruction it fetches the same address again, so it needs no buffer."""

    bus: FetchBus
    jump: data.View  # from execute
    redirect: data.View  # from commit; never together with a jump
    hold: Signal
    valid: Signal
    pc: Signal
    error: Signal
    word: Signal

    def __init__(self, *, reset_address: int | Value) -> None:
        self._reset_address = reset_address
        super().__init__(PORTS)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bus, fetched, aligned = self.bus, FetchAddress(self._reset_address), Const(0, 2)
        following = Cat(aligned, fetched.word_address + 1)[:32]
        address = Mux(bus.valid & ~self.hold, following, self.pc)
        address = Mux(self.redirect.taken, self.redirect.target, address)
        fetched.drive(m, platform, bus, address, jump=self.jump)
        m.d.comb += [
            self.pc.eq(Cat(aligned, fetched.word_address)),
            self.valid.eq(bus.valid & ~self.jump.taken & ~self.redirect.taken),
            self.error.eq(bus.error),
            self.word.eq(bus.word),
        ]
        return m
