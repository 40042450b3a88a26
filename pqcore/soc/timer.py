"""The CLINT: a 64-bit timer that counts core clocks, and the software interrupt."""

from amaranth.hdl import Cat, Const, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pqcore.memory_map import CLINT_MSIP, CLINT_MTIME, CLINT_MTIMECMP, CLINT_WORDS
from pqcore.pipeline.patterns import Pattern, look_up
from pqcore.soc.peripheral import PERIPHERAL_BUS, PeripheralBus
from pqcore.units.logic import count, named, one_hot_mux


class Timer(wiring.Component):
    bus: PeripheralBus
    timer_interrupt: Signal
    software_interrupt: Signal

    def __init__(self) -> None:
        super().__init__(
            {"bus": In(PERIPHERAL_BUS), "timer_interrupt": Out(1), "software_interrupt": Out(1)}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bus = self.bus
        # mtimecmp is stored inverted, so that comparing takes a carry chain and no inverters.
        mtime, inverted = Signal(64), Signal(64)
        mtimecmp = ~inverted
        m.d.sync += self.timer_interrupt.eq((Cat(1, mtime) + Cat(1, inverted))[-1])

        words = {
            CLINT_MSIP: self.software_interrupt,
            CLINT_MTIMECMP: mtimecmp[:32],
            CLINT_MTIMECMP + 4: mtimecmp[32:],
            CLINT_MTIME: mtime[:32],
            CLINT_MTIME + 4: mtime[32:],
        }
        # Other offsets never get here, so a few address bits tell these apart.
        table = {Pattern(0xFFFF, offset): 1 << n for n, offset in enumerate(CLINT_WORDS)}
        select = named(m, "select", look_up(bus.offset, table, len(table)))
        chosen: dict[int, Value] = dict(zip(CLINT_WORDS, select, strict=True))
        m.d.comb += bus.read_data.eq(one_hot_mux((chosen[at], word) for at, word in words.items()))

        writes = {offset: bus.selected & bus.write & each for offset, each in chosen.items()}
        loads = [writes[CLINT_MTIME], writes[CLINT_MTIME + 4]]
        count(m, mtime, step=Const(1), loads=loads, word=bus.write_data)
        for half in range(2):
            with m.If(writes[CLINT_MTIMECMP + 4 * half]):
                m.d.sync += inverted.word_select(half, 32).eq(~bus.write_data)
        with m.If(writes[CLINT_MSIP]):
            m.d.sync += self.software_interrupt.eq(bus.write_data[0])
        return m
