"""Fetch: chooses the next address. The word that comes back is the decode stage's instruction."""

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.pipeline.bus import FETCH_BUS, JUMP, FetchBus
from pqcore.units.slow_wire import finished


class Fetch(wiring.Component):
    """To hold an instruction it fetches the same address again, so it needs no buffer."""

    bus: FetchBus
    jump: data.View  # from execute
    redirect: data.View  # from commit; never together with a jump
    hold: Signal
    valid: Signal
    pc: Signal

    def __init__(self, *, reset_address: int | Value) -> None:
        self._reset_address = reset_address
        super().__init__(
            {
                "bus": Out(FETCH_BUS),
                "jump": In(JUMP),
                "redirect": In(JUMP),
                "hold": In(1),
                "valid": Out(1),
                "pc": Out(32),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        start = self._reset_address
        word_address = Signal(30, init=start >> 2 if isinstance(start, int) else 0)
        aligned = Const(0, 2)

        following = Cat(aligned, word_address + 1)[:32]
        address = Mux(self.bus.valid & ~self.hold, following, self.pc)
        address = Mux(self.redirect.taken, self.redirect.target, address)
        if isinstance(start, Value):  # a simulator starts each program at its own entry point
            started = Signal()
            m.d.sync += started.eq(1)
            address = Mux(started, address, start)

        usual = finished(m, platform, address[2:])
        m.d.sync += word_address.eq(self.bus.address[2:])
        m.d.comb += [
            self.pc.eq(Cat(aligned, word_address)),
            self.bus.jump.eq(self.jump),
            self.bus.unless_jump.eq(Cat(aligned, usual)),
            self.bus.address.eq(Cat(aligned, Mux(self.jump.taken, self.jump.target[2:], usual))),
            self.valid.eq(self.bus.valid & ~self.jump.taken & ~self.redirect.taken),
        ]
        return m
