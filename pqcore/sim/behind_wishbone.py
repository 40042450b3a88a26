"""The generated core, made to look like the bare one, so that `verify` can put it in our SoC.

Its two Wishbone masters get slaves that wait at random, and that pass the SoC's faults on as `err`.
"""

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.data import View
from amaranth.lib.wiring import In, Out

from pqcore.config import Config
from pqcore.memory_map import RAM_BASE, Region
from pqcore.pipeline.bus import DATA_BUS, FETCH_BUS, DataBus, FetchBus
from pqcore.pipeline.core import watching_ports
from pqcore.pipeline.csr import INTERRUPT_LINES
from pqcore.soc.memories import Memories
from pqcore.soc.wishbone_core import WishboneCore
from pqcore.units.logic import named


class BehindWishbone(wiring.Component):
    fetch: FetchBus
    data: DataBus
    interrupts: View
    retired: list[View]
    probe: View

    noise: Signal
    error_bytes: Signal  # as in a Disturbance
    refusing: Signal  # a load or store gets one of those errors in this cycle
    loading: Signal  # the TCM is being filled from RAM, so the SoC is to be held in reset

    def __init__(self, config: Config, memories: Memories, *, reset_address: Value) -> None:
        self._tcm = memories.tcm
        self._core = WishboneCore(
            config, memories, reset_address=reset_address, reach=config.ram, retire_port=True
        )
        super().__init__(
            {
                "fetch": Out(FETCH_BUS),
                "data": Out(DATA_BUS),
                "interrupts": In(INTERRUPT_LINES),
                **watching_ports(config),
                "noise": In(16),
                "error_bytes": In(32),
                "refusing": Out(1),
                "loading": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.generated = core = self._core
        m.d.comb += [core.irq.eq(self.interrupts), self.probe.eq(core.probe)]
        m.d.comb += [a.eq(b) for a, b in zip(self.retired, core.retired, strict=True)]
        self._serve_fetch(m)
        self._serve_data(m)
        if self._tcm:
            self._use_tcm_port(m, self._tcm)
        return m

    def _serve_fetch(self, m: Module) -> None:
        bus, memory, was_shown = self._core.ibus, self.fetch, Signal()
        ends = named(m, "fetch_ends", was_shown & memory.valid & ~self.noise[:2].all())
        m.d.sync += was_shown.eq(bus.cyc & ~ends)
        m.d.comb += [
            memory.address.eq(bus.adr),
            bus.ack.eq(ends & ~memory.error),
            bus.err.eq(ends & memory.error),
            bus.dat_r.eq(Mux(bus.ack, memory.word, self.noise.replicate(2))),
        ]

    def _serve_data(self, m: Module) -> None:
        bus, memory, is_asked = self._core.dbus, self.data, Signal()
        begins = named(m, "data_begins", bus.cyc & ~is_asked)
        may_fail = (bus.adr - RAM_BASE)[:32] < self.error_bytes
        ends = named(m, "data_ends", is_asked & memory.done)
        m.d.sync += is_asked.eq(memory.request | is_asked & ~ends)
        m.d.comb += [
            self.refusing.eq(begins & may_fail & self.noise[2:5].all()),
            memory.request.eq(begins & ~self.refusing),
            memory.write.eq(memory.request & bus.we),
            memory.address.eq(bus.adr),
            memory.byte_enables.eq(bus.sel),
            memory.write_data.eq(bus.dat_w),
            bus.ack.eq(ends & ~memory.error),
            bus.err.eq(ends & memory.error | self.refusing),
            bus.dat_r.eq(memory.read_data),
        ]

    def _use_tcm_port(self, m: Module, tcm: Region) -> None:
        """Copies the program in. After that it reads at random, to get in the core's way."""
        bus = self._core.tcm
        offset, is_active = Signal(range(tcm.size + 1), reset_less=True), Signal(reset_less=True)
        m.d.sync += is_active.eq(Mux(is_active, ~bus.ack, self.loading | self.noise[5:7].all()))
        m.d.comb += [
            self.loading.eq(offset < tcm.size),
            bus.cyc.eq(is_active),
            bus.stb.eq(is_active),
            bus.we.eq(self.loading),
            bus.adr.eq(offset),
            bus.sel.eq(0b1111),
            bus.dat_w.eq(self.fetch.word),
        ]
        with m.If(self.loading):
            m.d.comb += self.fetch.address.eq(tcm.base + offset)
            m.d.sync += offset.eq(offset + 4 * bus.ack)
