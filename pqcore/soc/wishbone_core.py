"""The core as `pqcore generate` makes it, for use in another SoC.

    core.fetch --+--> icache.py --> FetchMaster --> ibus
                 |
                 +--> tcm.py <-- TcmPort <--------- tcm, a slave
                                    ^
    core.data ---+------------------+
                 +----------------> DataMaster ---> dbus

The cache, the TCM and its port are each optional. No address of the TCM appears on a bus.
"""

from amaranth.hdl import Module, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.isa.fields import WORD_MASK
from pqcore.memory_map import Region
from pqcore.pipeline.bus import DataBus, FetchBus
from pqcore.pipeline.choice import core_class
from pqcore.pipeline.core import watching_ports
from pqcore.pipeline.csr import INTERRUPT_LINES
from pqcore.soc.icache import InstructionCache
from pqcore.soc.memories import Memories
from pqcore.soc.tcm import Tcm, TcmPort
from pqcore.soc.wishbone import WISHBONE, DataMaster, FetchMaster, Wishbone
from pqcore.units.coprocessor import ANYWHERE
from pqcore.units.logic import named


def _is_in(region: Region, address: Value) -> Value:
    return address[region.address_bits :] == region.base >> region.address_bits


class WishboneCore(wiring.Component):
    ibus: Wishbone
    dbus: Wishbone
    tcm: Wishbone  # only with `tcm_port`
    irq: data.View
    retired: list[data.View]  # these two only with `retire_port`
    probe: data.View

    def __init__(
        self,
        config: Config,
        memories: Memories,
        *,
        reset_address: int | Value,
        reach: Region = ANYWHERE,
        retire_port: bool = False,
    ) -> None:
        if isinstance(reset_address, int):
            if not 0 <= reset_address <= WORD_MASK or reset_address % 4:
                raise PqcoreError(
                    f"the core cannot start at {reset_address:#x}. "
                    "Give a reset address that is a multiple of 4, from 0 to 0xfffffffc."
                )
        self._memories, self._width, self._retire_port = memories, config.issue_width, retire_port
        self._core = core_class(config)(
            config, reset_address=reset_address, reach=reach, retire_port=retire_port
        )
        super().__init__(
            {
                "ibus": Out(WISHBONE),
                "dbus": Out(WISHBONE),
                **({"tcm": In(WISHBONE)} if memories.tcm_port else {}),
                "irq": In(INTERRUPT_LINES),
                **(watching_ports(config) if retire_port else {}),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.core = core = self._core
        m.d.comb += core.interrupts.eq(self.irq)
        if self._retire_port:
            m.d.comb += [a.eq(b) for a, b in zip(self.retired, core.retired, strict=True)]
            m.d.comb += self.probe.eq(core.probe)

        m.submodules.fetch_master = fetch_master = FetchMaster()
        m.submodules.data_master = data_master = DataMaster()
        wiring.connect(m, wiring.flipped(self.ibus), fetch_master.bus)
        wiring.connect(m, wiring.flipped(self.dbus), data_master.bus)

        outside = fetch_master.core
        if size := self._memories.icache:
            m.submodules.icache = cache = InstructionCache(size=size, width=self._width)
            wiring.connect(m, cache.memory, fetch_master.core)
            m.d.comb += fetch_master.is_needed.eq(cache.missed)
            outside = cache.core

        # Everything goes outside, unless the lines below overrule that.
        wiring.connect(m, core.fetch, outside)
        wiring.connect(m, core.data, data_master.core)
        if region := self._memories.tcm:
            m.submodules.tcm = tcm = Tcm(size=region.size, width=self._width)
            fetches_locally = named(m, "fetches_locally", _is_in(region, core.fetch.address))
            with m.If(fetches_locally):
                m.d.comb += fetch_master.is_needed.eq(0)
            self._divert_fetch(m, tcm.fetch, fetches_locally)
            is_local = named(m, "is_local", _is_in(region, core.data.address))
            m.d.comb += data_master.core.request.eq(core.data.request & ~is_local)
            self._divert_data(m, self._shared(m, tcm.data), is_local)
        return m

    def _divert_fetch(self, m: Module, local: FetchBus, is_local: Value) -> None:
        bus, fetched_locally = self._core.fetch, Signal()
        m.d.sync += fetched_locally.eq(is_local)
        m.d.comb += local.address.eq(bus.address)
        with m.If(fetched_locally):
            for name in ("valid", "word", "error", "next_word", "has_next"):
                m.d.comb += getattr(bus, name).eq(getattr(local, name))

    def _divert_data(self, m: Module, local: DataBus, is_local: Value) -> None:
        bus = self._core.data
        m.d.comb += [
            local.request.eq(bus.request & is_local),
            local.write.eq(bus.write & is_local),
            local.address.eq(bus.address),
            local.byte_enables.eq(bus.byte_enables),
            local.write_data.eq(bus.write_data),
        ]
        with m.If(local.done):
            m.d.comb += [bus.done.eq(1), bus.error.eq(0), bus.read_data.eq(local.read_data)]

    def _shared(self, m: Module, memory: DataBus) -> DataBus:
        """The core's way to the TCM's data port."""
        if not self._memories.tcm_port:
            return memory
        m.submodules.tcm_port = port = TcmPort()
        wiring.connect(m, port.memory, memory)
        wiring.connect(m, wiring.flipped(self.tcm), port.bus)
        return port.core
