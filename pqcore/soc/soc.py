"""The core, its peripherals and the address decoder. RAM and the serial line are outside."""

import struct
from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from pqcore import memory_map
from pqcore.config import Config
from pqcore.memory_map import BOARD_CONTROL, BOOT_ROM, CLINT, FINISHER, UART, Region
from pqcore.pipeline.bus import DATA_BUS, FETCH_BUS, DataBus, FetchBus
from pqcore.pipeline.choice import core_class
from pqcore.pipeline.core import watching_ports
from pqcore.soc.peripheral import PERIPHERAL_BUS, PeripheralBus
from pqcore.soc.timer import Timer
from pqcore.soc.uart import BYTE_PORT, BytePort, Uart
from pqcore.units.logic import named, one_hot_mux, registered
from pqcore.units.mapper import all_of, barrier, slow


def _agreeing(address: Value, region: Region) -> Value:
    """Which of its upper bits are the region's, which is aligned to the next power of two."""
    return ~(address ^ Const(region.base, 32))[region.address_bits :]


def _before_end(address: Value, region: Region) -> Value:
    """Low in the gap from the region's end to the next power of two."""
    # A few bits name each part, so this is a LUT or two where `<` would be a slow carry chain.
    offset = address[: region.address_bits]
    return Cat(
        offset[part.address_bits :] == (part.base - region.base) // part.size
        for part in region.parts
    ).any()


def _within(address: Value, region: Region) -> Value:
    agrees = _agreeing(address, region).all()
    return agrees if region.is_power_of_two else agrees & _before_end(address, region)


class Soc(wiring.Component):
    """A simulator or a board brings the RAM, whose `error` signals are ignored.

    A board also gives `boot_rom`. The core then starts there, and has the `board` register.
    A simulator may give `core`, which has the ports of the config's own and takes its place.
    """

    ram_fetch: FetchBus
    ram_data: DataBus
    serial: BytePort
    external_interrupt: Signal
    finished: Signal  # a pulse: the program has written to the finisher
    exit_code: Signal
    board: PeripheralBus  # only with `boot_rom`
    retired: list[data.View]  # these two only with `retire_port`
    probe: data.View

    def __init__(
        self,
        config: Config,
        *,
        reset_address: int | Value = memory_map.RAM_BASE,
        boot_rom: bytes | None = None,
        retire_port: bool = False,
        core: Any = None,
    ) -> None:
        self._core = core
        self._config, self._boot_rom, self._retire_port = config, boot_rom, retire_port
        self._reset_address = BOOT_ROM.base if boot_rom else reset_address
        super().__init__(
            {
                "ram_fetch": Out(FETCH_BUS),
                "ram_data": Out(DATA_BUS),
                "serial": Out(BYTE_PORT),
                "external_interrupt": In(1),
                "finished": Out(1),
                "exit_code": Out(16),
                **({"board": Out(PERIPHERAL_BUS)} if boot_rom else {}),
                **(watching_ports(config) if retire_port else {}),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.core = core = self._core or core_class(self._config)(
            self._config, reset_address=self._reset_address, retire_port=self._retire_port
        )
        m.d.comb += core.interrupts.external.eq(self.external_interrupt)
        if self._retire_port:
            m.d.comb += [a.eq(b) for a, b in zip(self.retired, core.retired, strict=True)]
            m.d.comb += self.probe.eq(core.probe)

        # Each device, and the addresses that it answers.
        address, whole_word = core.data.address, core.data.byte_enables.all()

        def within(region: Region) -> Value:
            return all_of(m, _agreeing(address, region))

        m.submodules.uart = uart = Uart()
        wiring.connect(m, wiring.flipped(self.serial), uart.port)
        finisher = PeripheralBus(PERIPHERAL_BUS, path=("finisher",))
        devices = [
            (uart.bus, within(UART)),
            (finisher, within(FINISHER) & whole_word),
        ]
        if "timer" not in self._config.trim:
            m.submodules.timer = timer = Timer()
            is_register = address[:16].matches(*memory_map.CLINT_WORDS)
            devices.append((timer.bus, within(CLINT) & is_register & whole_word))
            m.d.comb += [
                core.interrupts.software.eq(timer.software_interrupt),
                core.interrupts.timer.eq(timer.timer_interrupt),
            ]
        if self._boot_rom:
            devices.append((self.board, within(BOARD_CONTROL) & whole_word))

        command, code = finisher.write_data[:16], finisher.write_data[16:]
        ends = command.matches(memory_map.FINISHER_PASS, memory_map.FINISHER_FAIL)
        m.d.comb += [
            self.finished.eq(finisher.selected & finisher.write & ends),
            self.exit_code.eq(Mux(command == memory_map.FINISHER_FAIL, code, 0)),
        ]

        self._route_fetch(m, core.fetch)
        self._route_data(m, core.data, devices)
        return m

    def _route_fetch(self, m: Module, bus: FetchBus) -> None:
        fetched = registered(m, "fetched", bus.address)
        word, mapped = self.ram_fetch.word, _within(fetched, self._config.code)
        if self._boot_rom:
            words = [word for (word,) in struct.iter_unpack("<I", self._boot_rom)]
            m.submodules.rom = rom = Memory(shape=32, depth=BOOT_ROM.size // 4, init=words)
            port = rom.read_port()
            m.d.comb += port.addr.eq(bus.address[2:])
            # RAM is the upper half of the address space, so one bit picks the word.
            word = Mux(fetched[-1], word, slow(m, port.data, nanoseconds=6))
            mapped |= _within(fetched, BOOT_ROM)
        m.d.comb += [
            self.ram_fetch.address.eq(bus.address),
            self.ram_fetch.jump.eq(bus.jump),
            self.ram_fetch.unless_jump.eq(bus.unless_jump),
            bus.valid.eq(self.ram_fetch.valid),
            bus.word.eq(word),
            bus.error.eq(~mapped),
        ]
        if self._config.paired:  # the ROM gives one word, and so does the end of RAM
            last = self._config.code.size - 4  # no lower offset has all of this one's bits set
            is_last = Cat(fetched[bit] for bit in range(32) if last >> bit & 1).all()
            m.d.comb += [
                self.ram_fetch.next_address.eq(bus.next_address),
                bus.next_word.eq(self.ram_fetch.next_word),
                bus.has_next.eq(fetched[-1] & ~is_last),
            ]

    def _route_data(
        self, m: Module, bus: DataBus, devices: list[tuple[PeripheralBus, Value]]
    ) -> None:
        ram = self._config.ram
        agrees = all_of(m, _agreeing(bus.address, ram))
        if not ram.is_power_of_two:
            agrees &= barrier(m, _before_end(bus.address, ram))
        in_ram = named(m, "in_ram", agrees)
        m.d.comb += [
            # A stray read does no harm, so only a write waits for the address decoder.
            self.ram_data.request.eq(bus.request),
            self.ram_data.address.eq(bus.address),
            self.ram_data.write.eq(bus.write & in_ram),
            self.ram_data.byte_enables.eq(bus.byte_enables),
            self.ram_data.write_data.eq(bus.write_data),
        ]

        # Devices see a request a cycle later, from registers, and answer at once.
        offset = registered(m, "offset", bus.address[:16])
        write = registered(m, "write", bus.write)
        byte_enables = registered(m, "byte_enables", bus.byte_enables)
        write_data = registered(m, "write_data", bus.write_data)
        requested = Signal()
        m.d.sync += requested.eq(bus.request)
        outside_ram = requested & ~registered(m, "was_in_ram", in_ram)
        hits = registered(m, "hits", Cat(hit for _, hit in devices))
        for (device, _), hit in zip(devices, hits, strict=True):
            m.d.comb += [
                device.selected.eq(requested & hit),
                device.offset.eq(offset),
                device.write.eq(write),
                device.byte_enables.eq(byte_enables),
                device.write_data.eq(write_data),
            ]

        answer = one_hot_mux(
            (hit, each.read_data) for (each, _), hit in zip(devices, hits, strict=True)
        )
        m.d.comb += [
            bus.done.eq(outside_ram | self.ram_data.done),
            bus.error.eq(outside_ram & ~hits.any()),
            bus.read_data.eq(Mux(outside_ram, answer, self.ram_data.read_data)),
        ]
