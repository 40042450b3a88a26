"""A board's top level: clock, reset, pins, RAM and the SoC."""

import math
from collections.abc import Callable
from typing import Any

from amaranth.hdl import (
    ClockDomain,
    ClockSignal,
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
from pqcore.soc.ram import BlockRam, SinglePortRam
from pqcore.soc.serial import BAUD, Serial
from pqcore.soc.soc import Soc

_SETTLING_SECONDS = 20e-6  # iCE40 block RAM reads zero for a while after configuration


class System(wiring.Component):
    """Everything behind the pins. It has no vendor clocking, so tests simulate it as it is."""

    tx: Signal
    rx: Signal
    locked: Signal
    button: Signal

    def __init__(
        self, config: Config, ram: BlockRam | SinglePortRam, *, clock_hz: float, baud: int = BAUD
    ) -> None:
        self._config, self._ram, self._clock_hz = config, ram, clock_hz
        self._serial = Serial(clock_hz=clock_hz, baud=baud)
        super().__init__({"tx": Out(1), "rx": In(1, init=1), "locked": In(1), "button": In(1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()

        steady = Signal()
        m.submodules.synchroniser = FFSynchronizer(self.locked & ~self.button, steady)
        settling = Signal(math.ceil(math.log2(_SETTLING_SECONDS * self._clock_hz + 2)) + 1)
        running, reset = settling[-1], Signal(init=1)
        m.d.sync += reset.eq(~running)
        with m.If(~steady):
            m.d.sync += settling.eq(0)
        with m.Elif(~running):
            m.d.sync += settling.eq(settling + 1)

        soc, serial, ram = Soc(self._config), self._serial, self._ram
        m.submodules.soc = ResetInserter(reset)(soc)
        m.submodules.serial = serial
        m.submodules.ram = ResetInserter(reset)(ram)
        wiring.connect(m, soc.ram_fetch, ram.fetch)
        wiring.connect(m, soc.ram_data, ram.data)
        wiring.connect(m, soc.serial, serial.port)
        m.d.comb += [self.tx.eq(serial.tx), serial.rx.eq(self.rx)]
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
        for n in range(len(self._board.pull_up)):
            m.submodules[f"pull_up{n}"] = io.Buffer(
                io.Direction.Input, platform.request("pull_up", n, dir="-")
            )
        return m
