"""A register file with any number of ports, made of RAMs that have one port of each kind.

Each write port has a bank of its own, and a live-value table records which bank wrote each
register last. Synthesis copies a bank once for each read port.
"""

from amaranth.hdl import Cat, Const, Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from pqcore.pipeline.decode import REGISTER


class RegisterFile(wiring.Component):
    """`live[port]` is one-hot: the bank that holds register `queries[port]` in this cycle.

    `words[port][bank]` follows `numbers[port]` by a cycle, or `at_once`. A register that is
    written in the cycle it is read may read as anything. When two ports write one register, the
    later port wins.
    """

    numbers: list[Signal]
    queries: list[Signal]
    live: list[Signal]
    words: list[list[Signal]]
    destinations: list[data.View]
    results: list[Signal]

    def __init__(self, *, read_ports: int, write_ports: int, at_once: bool) -> None:
        self._read_domain = "comb" if at_once else "sync"
        super().__init__(
            {
                "numbers": In(5).array(read_ports),
                "queries": In(5).array(read_ports),
                "live": Out(write_ports).array(read_ports),
                "words": Out(32).array(read_ports, write_ports),
                "destinations": In(REGISTER).array(write_ports),
                "results": In(32).array(write_ports),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        banks = range(len(self.results))

        for bank, destination in enumerate(self.destinations):
            m.submodules[f"bank{bank}"] = memory = Memory(shape=32, depth=32, init=[])
            write = memory.write_port()
            m.d.comb += [
                write.en.eq(destination.used),
                write.addr.eq(destination.number),
                write.data.eq(self.results[bank]),
            ]
            for number, words in zip(self.numbers, self.words, strict=True):
                read = memory.read_port(domain=self._read_domain)
                m.d.comb += [read.addr.eq(number), words[bank].eq(read.data)]

        # A bit per register for each bank but the first, which is live when no other is.
        tables = {bank: Signal(32, name=f"in_bank{bank}", reset_less=True) for bank in banks[1:]}
        written = [(each.used << each.number)[:32] for each in self.destinations]
        for bank, table in tables.items():
            updated = table
            for port, mask in enumerate(written):
                updated = updated | mask if port == bank else updated & ~mask
            m.d.sync += table.eq(updated)
        for number, live in zip(self.queries, self.live, strict=True):
            others = Cat(table.bit_select(number, 1) for table in tables.values())
            m.d.comb += live.eq(Cat(~others.any(), others) if tables else Const(1))
        return m
