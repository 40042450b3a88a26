"""Tightly coupled memory: RAM inside the generated core, which answers in the next cycle.

Nothing here has a reset, so that another master can load a program while the core is held in reset.
"""

from amaranth.hdl import Cat, Const, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from pqcore.pipeline.bus import DATA_BUS, FETCH_BUS, DataBus, FetchBus
from pqcore.soc.wishbone import WISHBONE, Wishbone
from pqcore.units.logic import named, registered


class Tcm(wiring.Component):
    """One port fetches, and the other loads and stores. Both ignore an address's upper bits.

    With `width` 2, a word at an even place comes together with the next, for paired issue. It is
    still one array of words, which a file can fill, and synthesis gives it a port of 64 bits.
    """

    fetch: FetchBus
    data: DataBus

    def __init__(self, *, size: int, width: int) -> None:
        self._size, self._width = size, width
        super().__init__({"fetch": In(FETCH_BUS), "data": In(DATA_BUS)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        fetch, data, top = self.fetch, self.data, exact_log2(self._size)
        m.submodules.words = words = Memory(shape=32, depth=self._size // 4, init=[])

        write, read = words.write_port(granularity=8), words.read_port()
        m.d.comb += [
            write.addr.eq(data.address[2:top]),
            write.data.eq(data.write_data),
            write.en.eq(Mux(data.write, data.byte_enables, 0)),
            read.addr.eq(data.address[2:top]),
            data.read_data.eq(read.data),
            data.done.eq(registered(m, "requested", data.request)),
            fetch.valid.eq(1),
        ]

        if self._width == 1:
            port = words.read_port()
            m.d.comb += [port.addr.eq(fetch.address[2:top]), fetch.word.eq(port.data)]
            return m
        even, odd = words.read_port(), words.read_port()
        is_odd = registered(m, "is_odd", fetch.address[2])
        m.d.comb += [
            even.addr.eq(Cat(Const(0, 1), fetch.address[3:top])),
            odd.addr.eq(Cat(Const(1, 1), fetch.address[3:top])),
            fetch.word.eq(Mux(is_odd, odd.data, even.data)),
            fetch.next_word.eq(odd.data),
            fetch.has_next.eq(~is_odd),
        ]
        return m


class TcmPort(wiring.Component):
    """Lets a Wishbone master share the memory's data port with the core.

    The master's request is kept for a cycle, and then goes first. If the core wants the memory in
    that very cycle, its request is kept in the same way. So neither can starve the other.
    """

    core: DataBus
    bus: Wishbone
    memory: DataBus

    def __init__(self) -> None:
        super().__init__({"core": In(DATA_BUS), "bus": In(WISHBONE), "memory": Out(DATA_BUS)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        core, bus, memory = self.core, self.bus, self.memory
        is_asked = named(m, "is_asked", bus.cyc & bus.stb)

        bus_turn, core_turn = Signal(reset_less=True), Signal(reset_less=True)
        bus_is_answered = registered(m, "bus_is_answered", bus_turn & is_asked)
        is_new = is_asked & ~bus_turn & ~bus_is_answered
        m.d.sync += [bus_turn.eq(is_new), core_turn.eq(bus_turn & core.request)]

        requests = {
            "write": bus.we,
            "address": bus.adr,
            "byte_enables": bus.sel,
            "write_data": bus.dat_w,
        }
        for name, from_bus in requests.items():
            from_core = getattr(core, name)
            kept = registered(m, f"kept_{name}", Mux(bus_turn, from_core, from_bus))
            m.d.comb += getattr(memory, name).eq(Mux(bus_turn | core_turn, kept, from_core))
        m.d.comb += [
            memory.request.eq(core_turn | core.request & ~bus_turn),  # only the core needs `done`
            core.done.eq(memory.done),
            core.read_data.eq(memory.read_data),
            bus.ack.eq(bus_is_answered & is_asked),
            # At other times the memory shows what the core has loaded, which may be a secret.
            bus.dat_r.eq(Mux(bus_is_answered, memory.read_data, 0)),
        ]
        return m
