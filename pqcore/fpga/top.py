"""A board's top level: clock, reset, pins, RAM and the SoC."""

from collections.abc import Callable
from typing import Any

from amaranth.hdl import (
    ClockDomain,
    ClockSignal,
    Const,
    Elaboratable,
    Module,
    ResetInserter,
    Signal,
    Value,
)
from amaranth.lib import io, wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

from pqcore.config import Config
from pqcore.fpga.board import Board
from pqcore.fpga.boot import boot_rom
from pqcore.soc.ram import BlockRam, SinglePortRam
from pqcore.soc.serial import BAUD, Serial
from pqcore.soc.soc import Soc
from pqcore.soc.supervisor import FLASH_PINS, FlashPins, Supervisor


class System(wiring.Component):
    """Everything behind the pins. It has no vendor clocking, so tests simulate it as it is."""

    tx: Signal
    rx: Signal
    locked: Signal
    button: Signal
    flash: FlashPins  # idle unless the RAM is single-port

    def __init__(
        self, config: Config, ram: BlockRam | SinglePortRam, *, clock_hz: float, baud: int = BAUD
    ) -> None:
        self.config, self._ram, self._clock_hz = config, ram, clock_hz
        self._rom = boot_rom(config, clock_hz=clock_hz, baud=baud)
        self._serial = Serial(clock_hz=clock_hz, baud=baud)
        super().__init__(
            {
                "tx": Out(1),
                "rx": In(1, init=1),
                "locked": In(1),
                "button": In(1),
                "flash": Out(FLASH_PINS),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        soc, serial, ram = Soc(self.config, boot_rom=self._rom), self._serial, self._ram
        m.submodules.supervisor = supervisor = Supervisor(
            clock_hz=self._clock_hz, has_flash=self.config.single_port_ram
        )
        m.submodules.synchroniser = FFSynchronizer(self.locked & ~self.button, supervisor.steady)
        m.submodules.soc = ResetInserter(supervisor.reset)(soc)
        m.submodules.serial = serial
        m.submodules.ram = ResetInserter(supervisor.reset)(ram)
        wiring.connect(m, soc.ram_fetch, ram.fetch)
        wiring.connect(m, soc.ram_data, ram.data)
        wiring.connect(m, soc.serial, serial.port)
        wiring.connect(m, soc.board, supervisor.bus)
        wiring.connect(m, wiring.flipped(self.flash), supervisor.flash)
        m.d.comb += [
            self.tx.eq(serial.tx),
            serial.rx.eq(self.rx),
            supervisor.line_break.eq(serial.line_break),
            supervisor.finished.eq(soc.finished),
            supervisor.exit_code.eq(soc.exit_code),
        ]
        return m


class Top(Elaboratable):
    """`make_clock` drives the clock from the oscillator's pin, and returns whether it is locked."""

    def __init__(
        self, board: Board, system: System, make_clock: Callable[[Module, Any, Value], Value]
    ) -> None:
        self._board, self._system, self._make_clock = board, system, make_clock

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.domains.sync = ClockDomain(reset_less=True)
        m.submodules.system = system = self._system
        oscillator = platform.request(platform.default_clk, dir="-")
        m.d.comb += system.locked.eq(self._make_clock(m, oscillator, ClockSignal()))

        uart = platform.request("uart", dir="-")
        m.submodules.tx = tx = io.Buffer(io.Direction.Output, uart.tx)
        m.submodules.rx = rx = io.Buffer(io.Direction.Input, uart.rx)
        m.d.comb += [tx.o.eq(system.tx), system.rx.eq(rx.i)]
        if self._board.reset_button:
            pin = platform.request(self._board.reset_button, dir="-")
            m.submodules.button = button = io.Buffer(io.Direction.Input, pin)
            m.d.comb += system.button.eq(button.i)
        if system.config.single_port_ram:
            self._connect_flash(m, platform.request("spi_flash_1x", dir="-"))
        for n in range(len(self._board.pull_up)):
            m.submodules[f"pull_up{n}"] = io.Buffer(
                io.Direction.Input, platform.request("pull_up", n, dir="-")
            )
        return m

    def _connect_flash(self, m: Module, pins: Any) -> None:
        flash = self._system.flash
        outputs = {"cs": flash.cs, "clk": flash.clk, "copi": flash.copi}
        # Left floating, HOLD could pause a read. Both are active low, and their pins invert.
        outputs |= {name: Const(0) for name in ("wp", "hold") if hasattr(pins, name)}
        for name, value in outputs.items():
            m.submodules[f"flash_{name}"] = pin = io.Buffer(
                io.Direction.Output, getattr(pins, name)
            )
            m.d.comb += pin.o.eq(value)
        m.submodules.flash_cipo = cipo = io.Buffer(io.Direction.Input, pins.cipo)
        m.d.comb += flash.cipo.eq(cipo.i)
