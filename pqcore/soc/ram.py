"""The RAM of a board."""

from functools import partial, reduce
from operator import or_
from typing import Any

from amaranth.hdl import Cat, ClockSignal, Const, Instance, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In

from pqcore.memory_map import BANK_BIT, BANK_SIZE, Region
from pqcore.pipeline.bus import DATA_BUS, FETCH_BUS, DataBus, FetchBus
from pqcore.units.logic import named, one_hot_mux, registered
from pqcore.units.mapper import barrier, slow

# The pipeline never uses a word that is read while it is written, which spares Yosys a bypass.
_NO_COLLISIONS: dict[str, Any] = {"no_rw_check": 1}


class BlockRam(wiring.Component):
    """Dual-port block RAM: port A fetches, port B loads and stores. Neither ever waits.

    For paired issue, even and odd words are in two banks, so any two neighbours come at once.

    A bank is one memory for each power of two in its size. Given 56K as a whole, Yosys would
    either round it up or choose among seven slices, where three parts need a choice among three.
    """

    fetch: FetchBus
    data: DataBus

    def __init__(self, *, size: int, words: list[int], banks: int = 1) -> None:
        self._words, self._banks = words, banks
        self._parts = Region(0, size // 4 // banks).parts  # of a bank, in words
        super().__init__({"fetch": In(FETCH_BUS), "data": In(DATA_BUS)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        fetch, data = self.fetch, self.data
        writes = data.write
        bank = partial(self._bank, m)
        if self._banks == 1:
            word, read_data = bank(0, fetch.address[2:], data.address[2:], writes)
        else:
            row, is_odd = data.address[3:], data.address[2]
            even = bank(0, fetch.next_address[3:], row, writes & ~is_odd)
            odd = bank(1, fetch.address[3:], row, writes & is_odd)
            fetched_odd = registered(m, "fetched_odd", fetch.address[2])
            word = Mux(fetched_odd, odd[0], even[0])
            read_data = Mux(registered(m, "read_odd", is_odd), odd[1], even[1])
            m.d.comb += fetch.next_word.eq(Mux(fetched_odd, even[0], odd[0]))
        m.d.comb += [fetch.word.eq(word), data.read_data.eq(read_data)]
        m.d.sync += [fetch.valid.eq(1), data.done.eq(data.request)]
        return m

    def _bank(
        self,
        m: Module,
        number: int,
        fetched: Value,
        accessed: Value,
        writes: Value,
    ) -> list[Value]:
        """The words of its two ports, from their indices."""
        name, words = f"memory{number or ''}", self._words[number :: self._banks]
        part = partial(self._part, m, fetched=fetched, accessed=accessed)
        if len(self._parts) == 1:
            return part(
                name, words, self._parts[0].size, enables=Mux(writes, self.data.byte_enables, 0)
            )
        fetches, loads = [], []
        for each in self._parts:
            label, is_accessed = f"{name}_from{each.base}", self._is_in(each, accessed)
            # `writes` waits for the top of the address, so it gets the last LUT to itself.
            byte_enables = barrier(m, Mux(is_accessed, self.data.byte_enables, 0))
            word, loaded = part(
                label,
                words[each.base : each.end],
                each.size,
                enables=slow(m, Mux(writes, byte_enables, 0), nanoseconds=2),
                is_fetched=self._is_in(each, fetched),
            )
            fetches.append(word)
            loads.append((registered(m, f"{label}_read", is_accessed), loaded))
        return [reduce(or_, fetches), one_hot_mux(loads)]

    def _is_in(self, part: Region, index: Value) -> Value:
        """A part's indices have a 1 for each larger part, and then a 0. The last needs no 0."""
        ones = [index[each.address_bits] for each in self._parts if each.size > part.size]
        zero = [] if part == self._parts[-1] else [~index[part.address_bits]]
        return Cat(*ones, *zero).all()

    def _part(
        self,
        m: Module,
        name: str,
        words: list[int],
        depth: int,
        *,
        fetched: Value,
        accessed: Value,
        enables: Value,
        is_fetched: Value | None = None,
    ) -> list[Value]:
        """One memory. Fetch is the core's longest path and has no time for a choice among parts,
        so a part gives zero unless `is_fetched`. Yosys makes that the block RAM's own reset."""
        is_alone = is_fetched is None
        attributes, domain = ({}, "sync") if is_alone else (_NO_COLLISIONS, "comb")
        m.submodules[name] = memory = Memory(shape=32, depth=depth, init=words, attrs=attributes)
        first, write = memory.read_port(domain=domain), memory.write_port(granularity=8)
        second = memory.read_port()
        word = first.data
        if is_fetched is not None:
            word = registered(m, f"{name}_word", Mux(is_fetched, word, 0))

        # A paired core is larger, and farther away.
        fetch_route, read_route = (3, 8) if self._banks == 1 else (6, 10)
        index = slow(m, accessed[: len(second.addr)], nanoseconds=3)
        m.d.comb += first.addr.eq(slow(m, fetched[: len(first.addr)], nanoseconds=fetch_route))
        results = [slow(m, each, nanoseconds=read_route) for each in (word, second.data)]
        m.d.comb += [
            second.addr.eq(index),
            write.addr.eq(index),
            write.data.eq(self.data.write_data),
            write.en.eq(slow(m, enables, nanoseconds=3)),
        ]
        return results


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
        usual = barrier(m, Mux(takes_code, data.address, self.fetch.unless_jump))
        code_address = Mux(self.fetch.jump.taken, self.fetch.jump.target, usual)

        def bank(name: str, address: Value, chosen: Value) -> Value:
            make = _bank_model if platform is None else _bank_primitives
            index = slow(m, address[2:BANK_BIT], nanoseconds=4)
            return make(m, name, index, slow(m, chosen & data.write, nanoseconds=4), data)

        code = bank("code", code_address, takes_code)
        variables = bank("variables", data.address, upper)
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
            i_MASKWREN=Cat(lane.replicate(2) for lane in data.byte_enables.word_select(half, 2)),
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
        port.en.eq(Mux(write, data.byte_enables, 0)),
    ]
    return read.data
