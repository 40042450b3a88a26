"""The RAM of a board."""

from amaranth.hdl import Cat, ClockSignal, Const, Instance, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In

from pqcore.memory_map import BANK_BIT, BANK_SIZE
from pqcore.pipeline.bus import DATA_BUS, FETCH_BUS, DataBus, FetchBus
from pqcore.units.logic import named
from pqcore.units.slow_wire import finished, slow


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

        def to_ram(value: Value) -> Value:
            return slow(m, platform, value, nanoseconds=3)

        def from_ram(value: Value) -> Value:
            return slow(m, platform, value, nanoseconds=8)

        index = to_ram(self.data.address[2:][: len(read.addr)])
        m.d.comb += [
            fetch.addr.eq(to_ram(self.fetch.address[2:][: len(fetch.addr)])),
            self.fetch.word.eq(from_ram(fetch.data)),
            read.addr.eq(index),
            self.data.read_data.eq(from_ram(read.data)),
            write.addr.eq(index),
            write.data.eq(self.data.write_data),
            write.en.eq(to_ram(Mux(self.data.request & self.data.write, self.data.lanes, 0))),
        ]
        m.d.sync += [self.fetch.valid.eq(1), self.data.done.eq(self.data.request)]
        return m


class SinglePortRam(wiring.Component):
    """The UP5K's two banks: code in the lower, data in the upper. A bitstream cannot fill them.

    A load or store to the code bank takes its port for that cycle, and the fetch is repeated. One
    address bit decides that, so an access to the UART does the same.
    """

    fetch: FetchBus
    data: DataBus

    def __init__(self) -> None:
        super().__init__({"fetch": In(FETCH_BUS), "data": In(DATA_BUS)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        data = self.data
        upper = data.address[BANK_BIT]
        takes_code = named(m, "takes_code", data.request & ~upper)
        usual = finished(m, platform, Mux(takes_code, data.address, self.fetch.unless_jump))
        code_address = Mux(self.fetch.jump.taken, self.fetch.jump.target, usual)

        def bank(name: str, address: Value, chosen: Value) -> Value:
            make = _bank_model if platform is None else _bank_primitives
            index = slow(m, platform, address[2:BANK_BIT], nanoseconds=4)
            return make(m, name, index, slow(m, platform, chosen & data.write, nanoseconds=4), data)

        code = bank("code", code_address, takes_code)
        variables = bank("variables", data.address, data.request & upper)
        m.d.sync += [self.fetch.valid.eq(~takes_code), data.done.eq(data.request)]
        m.d.comb += [
            self.fetch.word.eq(code),
            data.read_data.eq(Mux(self.fetch.valid, variables, code)),
        ]
        return m


def _bank_primitives(m: Module, name: str, index: Value, write: Value, data: DataBus) -> Value:
    word = Signal(32, name=f"{name}_word")
    for half in range(2):
        m.submodules[f"{name}{half}"] = Instance(
            "SB_SPRAM256KA",
            i_CLOCK=ClockSignal(),
            i_ADDRESS=index,
            i_DATAIN=data.write_data.word_select(half, 16),
            i_MASKWREN=Cat(lane.replicate(2) for lane in data.lanes.word_select(half, 2)),
            i_WREN=write,
            i_CHIPSELECT=Const(1),
            i_STANDBY=Const(0),
            i_SLEEP=Const(0),
            i_POWEROFF=Const(1),  # active low
            o_DATAOUT=word.word_select(half, 16),
        )
    return word


def _bank_model(m: Module, name: str, index: Value, write: Value, data: DataBus) -> Value:
    """For simulators. It starts with junk, as the real one does."""
    depth = BANK_SIZE // 4
    m.submodules[name] = memory = Memory(shape=32, depth=depth, init=[0xDEAD_BEEF] * depth)
    read, port = memory.read_port(), memory.write_port(granularity=8)
    m.d.comb += [
        read.addr.eq(index),
        port.addr.eq(index),
        port.data.eq(data.write_data),
        port.en.eq(Mux(write, data.lanes, 0)),
    ]
    return read.data
