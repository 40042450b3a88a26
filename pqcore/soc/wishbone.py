"""Wishbone B4 classic, and a master for each of the core's two ports.

Every bus output comes from a register, so a slave may answer in the cycle of the strobe.
"""

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pqcore.pipeline.bus import DATA_BUS, FETCH_BUS, DataBus, FetchBus
from pqcore.units.logic import named

WISHBONE = wiring.Signature(
    {
        "cyc": Out(1),
        "stb": Out(1),
        "we": Out(1),
        "adr": Out(32),
        "sel": Out(4),
        "dat_w": Out(32),
        "dat_r": In(32),
        "ack": In(1),
        "err": In(1),
    }
)


class Wishbone(wiring.PureInterface):
    cyc: Signal
    stb: Signal
    we: Signal
    adr: Signal
    sel: Signal
    dat_w: Signal
    dat_r: Signal
    ack: Signal
    err: Signal


class FetchMaster(wiring.Component):
    """Finishes each transfer even if the core has changed its mind, and keeps the last answer.

    Keeping it frees the bus while the core is stalled. Otherwise an arbiter that waits for `cyc`
    to fall would never serve the load that the core is stalled on.
    """

    core: FetchBus
    is_needed: Signal  # no transfer starts while this is low
    bus: Wishbone

    def __init__(self) -> None:
        super().__init__({"core": In(FETCH_BUS), "is_needed": In(1, init=1), "bus": Out(WISHBONE)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        core, bus = self.core, self.bus
        word_address, kept_word = Signal(30), Signal(32, reset_less=True)
        kept_error = Signal()
        wanted = Signal()  # the core showed this address in the cycle before
        outdated = Signal(init=1)  # the answer, kept or to come, must be read again

        ends = named(m, "ends", bus.cyc & (bus.ack | bus.err))
        free = ends | ~bus.cyc
        same = named(m, "same", core.address[2:] == word_address)
        m.d.comb += [
            bus.stb.eq(bus.cyc),
            bus.adr.eq(Cat(Const(0, 2), word_address)),
            bus.sel.eq(0b1111),
            core.valid.eq(free & wanted & ~outdated),
            # Without `ack` the data lines may be undefined, which must not reach the decoder.
            core.word.eq(Mux(bus.cyc & bus.ack, bus.dat_r, kept_word)),
            core.error.eq(Mux(ends, bus.err, kept_error)),
        ]
        m.d.sync += [wanted.eq(same), kept_word.eq(core.word), kept_error.eq(core.error)]

        with m.If(core.invalidate):
            m.d.sync += outdated.eq(1)
        with m.If(ends):
            m.d.sync += bus.cyc.eq(0)
        with m.If(free & self.is_needed & (~same | outdated)):
            m.d.sync += [
                bus.cyc.eq(1),
                word_address.eq(core.address[2:]),
                wanted.eq(1),
                outdated.eq(0),
            ]
        return m


class DataMaster(wiring.Component):
    """Holds the core's one-cycle request until the slave answers."""

    core: DataBus
    bus: Wishbone

    def __init__(self) -> None:
        super().__init__({"core": In(DATA_BUS), "bus": Out(WISHBONE)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        core, bus = self.core, self.bus
        # Only the bytes that were asked for are defined, and only beside `ack`.
        defined = Cat((lane & bus.cyc & bus.ack & ~bus.we).replicate(8) for lane in bus.sel)
        m.d.comb += [
            bus.stb.eq(bus.cyc),
            core.done.eq(bus.cyc & (bus.ack | bus.err)),
            core.error.eq(bus.err),
            core.read_data.eq(bus.dat_r & defined),
        ]
        with m.If(core.request):
            m.d.sync += [
                bus.cyc.eq(1),
                bus.we.eq(core.write),
                bus.adr.eq(Cat(Const(0, 2), core.address[2:])),
                bus.sel.eq(core.byte_enables),
                bus.dat_w.eq(core.write_data),
            ]
        with m.Elif(core.done):
            m.d.sync += bus.cyc.eq(0)
        return m
