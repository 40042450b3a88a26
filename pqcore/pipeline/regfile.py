"""A register file with any number of ports, made of RAMs that have one port of each kind.

Each write port has a bank of its own, and a table records which bank wrote each register last.
Synthesis copies a bank once for each read port. That suits an FPGA, and flip_flop_file.py
has the register file for a chip.
"""

from amaranth.hdl import Cat, Const, Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from pqcore.pipeline.stages import RESULT


def read_port_signature(banks: int) -> wiring.Signature:
    return wiring.Signature(
        {"number": Out(5), "words": In(32).array(banks), "bank_query": Out(5), "bank": In(banks)}
    )


class ReadPort(wiring.PureInterface):
    """It takes two registers' numbers. The bank is found for the instruction in decode, while
    during a stall the words are read for the instruction in execute."""

    number: Signal
    words: list[Signal]  # what each bank has for register `number`
    bank_query: Signal
    bank: Signal  # one-hot, and at once: which bank has the latest value of register `bank_query`


class RegisterFile(wiring.Component):
    """`words` follow `number` by a cycle, or `at_once`.

    A register that is written in the cycle it is read may read as anything, since forwarding covers
    that case. When two ports write one register, the later port wins.
    """

    reads: list[ReadPort]
    writes: list[data.View]

    def __init__(self, *, read_ports: int, write_ports: int, at_once: bool) -> None:
        self._at_once, self.banks = at_once, self.banks_for(write_ports)
        super().__init__(
            {
                "reads": In(read_port_signature(self.banks)).array(read_ports),
                "writes": In(RESULT).array(write_ports),
            }
        )

    @staticmethod
    def banks_for(write_ports: int) -> int:
        return write_ports

    def elaborate(self, platform: object) -> Module:
        m = Module()

        for bank, result in enumerate(self.writes):
            m.submodules[f"bank{bank}"] = memory = Memory(shape=32, depth=32, init=[])
            write = memory.write_port()
            m.d.comb += [
                write.en.eq(result.register.used),
                write.addr.eq(result.register.number),
                write.data.eq(result.value),
            ]
            for port in self.reads:
                read = memory.read_port(domain="comb" if self._at_once else "sync")
                m.d.comb += [read.addr.eq(port.number), port.words[bank].eq(read.data)]

        # Each bank but the first has a bit for each register. The first has what no other has.
        written = [(each.register.used << each.register.number)[:32] for each in self.writes]
        tables = []
        for bank in range(1, len(self.writes)):
            tables.append(table := Signal(32, name=f"in_bank{bank}", reset_less=True))
            updated = table
            for writer, mask in enumerate(written):
                updated = updated | mask if writer == bank else updated & ~mask
            m.d.sync += table.eq(updated)
        for port in self.reads:
            others = Cat(table.bit_select(port.bank_query, 1) for table in tables)
            m.d.comb += port.bank.eq(Cat(~others.any(), others) if tables else Const(1))
        return m
