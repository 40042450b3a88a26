"""The core, its peripherals and the address decoder. RAM and the serial line are outside."""

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore import memory_map
from pqcore.config import Config
from pqcore.memory_map import CLINT, FINISHER, UART, Region
from pqcore.pipeline.bus import DATA_BUS, FETCH_BUS, DataBus, FetchBus
from pqcore.pipeline.core import Core
from pqcore.pipeline.retire import RETIRED
from pqcore.soc.timer import Timer
from pqcore.soc.uart import BYTE_PORT, BytePort, Uart
from pqcore.units.logic import named, one_hot_mux


def _within(address: Value, region: Region) -> Value:
    """Regions are aligned powers of two, so this compares only the upper bits."""
    low_bits = region.size.bit_length() - 1
    return address[low_bits:] == region.base >> low_bits


class Soc(wiring.Component):
    """A simulator or a board brings the RAM, whose `error` signals are ignored."""

    ram_fetch: FetchBus
    ram_data: DataBus
    serial: BytePort
    external_interrupt: Signal
    finished: Signal  # a pulse: the program has written to the finisher
    exit_code: Signal
    retired: data.View  # only with `retire_port`

    def __init__(
        self,
        config: Config,
        *,
        reset_address: int | Value = memory_map.RAM_BASE,
        retire_port: bool = False,
    ) -> None:
        self._reset_address = reset_address
        self._config = config
        self._retire_port = retire_port
        super().__init__(
            {
                "ram_fetch": Out(FETCH_BUS),
                "ram_data": Out(DATA_BUS),
                "serial": Out(BYTE_PORT),
                "external_interrupt": In(1),
                "finished": Out(1),
                "exit_code": Out(16),
                **({"retired": Out(RETIRED)} if retire_port else {}),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        ram = self._config.ram
        m.submodules.core = core = Core(
            self._config, reset_address=self._reset_address, retire_port=self._retire_port
        )
        m.submodules.uart = uart = Uart()
        m.submodules.timer = timer = Timer()
        wiring.connect(m, wiring.flipped(self.serial), uart.port)
        m.d.comb += [
            core.interrupts.external.eq(self.external_interrupt),
            core.interrupts.software.eq(timer.software_interrupt),
            core.interrupts.timer.eq(timer.timer_interrupt),
        ]
        if self._retire_port:
            m.d.comb += self.retired.eq(core.retired)

        fetched = named(m, "fetched", core.fetch.address, registered=True)
        m.d.comb += [
            self.ram_fetch.address.eq(core.fetch.address),
            core.fetch.valid.eq(self.ram_fetch.valid),
            core.fetch.word.eq(self.ram_fetch.word),
            core.fetch.error.eq(~_within(fetched, ram)),
        ]

        bus = core.data
        in_ram = named(m, "in_ram", _within(bus.address, ram))
        m.d.comb += [
            self.ram_data.request.eq(bus.request & in_ram),
            self.ram_data.address.eq(bus.address),
            self.ram_data.write.eq(bus.write),
            self.ram_data.lanes.eq(bus.lanes),
            self.ram_data.write_data.eq(bus.write_data),
        ]

        # Peripherals see a request a cycle later, from registers, and answer at once.
        whole_word = bus.lanes.all()
        hits = {
            "uart": _within(bus.address, UART),
            "timer": _within(bus.address, CLINT)
            & bus.address[:16].matches(*memory_map.CLINT_WORDS)
            & whole_word,
            "finisher": _within(bus.address, FINISHER) & whole_word,
        }
        selected = {name: Signal(name=f"{name}_selected") for name in hits}
        outside_ram = Signal()
        m.d.sync += [selected[name].eq(bus.request & hit) for name, hit in hits.items()]
        m.d.sync += [
            outside_ram.eq(bus.request & ~in_ram),
            bus.error.eq(bus.request & ~in_ram & ~Cat(hits.values()).any()),
        ]
        offset = named(m, "offset", bus.address[:16], registered=True)
        write = named(m, "write", bus.write, registered=True)
        lanes = named(m, "lanes", bus.lanes, registered=True)
        write_data = named(m, "write_data", bus.write_data, registered=True)

        devices = {"uart": uart.bus, "timer": timer.bus}
        for name, device in devices.items():
            m.d.comb += [
                device.selected.eq(selected[name]),
                device.offset.eq(offset),
                device.write.eq(write),
                device.lanes.eq(lanes),
                device.write_data.eq(write_data),
            ]
        answer = one_hot_mux((selected[name], device.read_data) for name, device in devices.items())
        command, code = write_data[:16], write_data[16:]
        m.d.comb += [
            bus.done.eq(outside_ram | self.ram_data.done),
            bus.read_data.eq(Mux(outside_ram, answer, self.ram_data.read_data)),
            self.finished.eq(
                selected["finisher"]
                & write
                & command.matches(memory_map.FINISHER_PASS, memory_map.FINISHER_FAIL)
            ),
            self.exit_code.eq(Mux(command == memory_map.FINISHER_FAIL, code, 0)),
        ]
        return m
