"""The RAM of a board."""

from amaranth.hdl import Module, Mux
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In

from pqcore.pipeline.bus import DATA_BUS, FETCH_BUS, DataBus, FetchBus


class BlockRam(wiring.Component):
    """Dual-port block RAM: port A fetches, port B loads and stores. Neither ever waits."""

    fetch: FetchBus
    data: DataBus

    def __init__(self, *, size: int, words: list[int]) -> None:
        self._memory = Memory(shape=32, depth=size // 4, init=words)
        super().__init__({"fetch": In(FETCH_BUS), "data": In(DATA_BUS)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.memory = memory = self._memory
        fetch, write = memory.read_port(), memory.write_port(granularity=8)
        read = memory.read_port()
        m.d.comb += [
            fetch.addr.eq(self.fetch.address[2:]),
            self.fetch.word.eq(fetch.data),
            read.addr.eq(self.data.address[2:]),
            self.data.read_data.eq(read.data),
            write.addr.eq(self.data.address[2:]),
            write.data.eq(self.data.write_data),
            write.en.eq(Mux(self.data.request & self.data.write, self.data.lanes, 0)),
        ]
        m.d.sync += [self.fetch.valid.eq(1), self.data.done.eq(self.data.request)]
        return m
