"""The polynomial between layers, and the twiddles, in block RAM."""

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from pqcore.units.logic import named, registered

from .modes import COEFFICIENTS, LANES, MODE, MODES, ROW, ROWS, WIDTH, Mode
from .schedule import BEAT

_BANKS = 2
# No row is used in the cycle that writes it, so Yosys need not add logic for that case.
_BLOCK_RAM = {"ram_style": "block", "no_rw_check": 1}


def _bank(index: Value) -> Value:
    """The parity of the row's number. A beat's two rows differ in one bit, so never share one."""
    return index[1:].xor()


def _place_in_bank(index: Value) -> Value:
    return index[2:]


class Storage(wiring.Component):
    """Reads two rows and writes two in each cycle. `read_rows` follows `read` by two cycles.

    The last layer's results go to memory, and zeros take their place, so no secret stays here.
    """

    read: data.View
    read_rows: data.View
    write: data.View
    write_rows: data.View

    def __init__(self) -> None:
        super().__init__(
            {"read": In(BEAT), "read_rows": Out(ROWS), "write": In(BEAT), "write_rows": In(ROWS)}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        read, write, rows = self.read, self.write, self.write_rows
        read_bank = named(m, "read_bank", _bank(read.low))
        write_bank = named(m, "write_bank", _bank(write.low))

        answers = []
        for bank in range(_BANKS):
            m.submodules[f"bank{bank}"] = memory = Memory(
                shape=ROW.size, depth=COEFFICIENTS // LANES // _BANKS, init=[], attrs=_BLOCK_RAM
            )
            reader, writer = memory.read_port(), memory.write_port()
            has_low = write_bank == bank
            m.d.comb += [
                reader.addr.eq(_place_in_bank(Mux(read_bank == bank, read.low, read.high))),
                writer.addr.eq(_place_in_bank(Mux(has_low, write.low, write.high))),
                writer.data.eq(Mux(write.keeps, Mux(has_low, rows.low, rows.high), 0)),
                writer.en.eq((write.keeps | write.stores) & (has_low | ~write.within_row)),
            ]
            answers.append(reader.data)

        swapped = registered(m, "swapped", read_bank)
        m.d.sync += self.read_rows.eq(Mux(swapped, Cat(answers[::-1]), Cat(answers)))
        return m


def _twiddles(mode: Mode) -> list[int]:
    """The inverse halves both results in every layer, and one of them by way of its twiddle."""
    ring = mode.ring
    twiddles = [pow(2 * z, -1, ring.q) if mode.inverse else z for z in ring.twiddles]
    return twiddles + [0] * (COEFFICIENTS - len(twiddles))


class TwiddleRom(wiring.Component):
    """`twiddle` follows `read` by two cycles."""

    mode: data.View
    read: data.View
    twiddle: Signal

    def __init__(self) -> None:
        super().__init__({"mode": In(MODE), "read": In(BEAT), "twiddle": Out(WIDTH)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        table = [twiddle for mode in MODES for twiddle in _twiddles(mode)]
        m.submodules.rom = rom = Memory(shape=WIDTH, depth=len(table), init=table)
        reader = rom.read_port()
        m.d.comb += reader.addr.eq(Cat(self.read.twiddle, self.mode))
        m.d.sync += self.twiddle.eq(reader.data)
        return m
