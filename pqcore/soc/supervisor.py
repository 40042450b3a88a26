"""What outlives a reset of the core: why it happened, and the boot ROM's board register."""

import math

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pqcore.soc.peripheral import PERIPHERAL_BUS, PeripheralBus

# Read and written. The ROM shifts flash data through bit 0.
BOARD_FLASH_DATA = 0x01
BOARD_INCOMPLETE = 0x02  # a load has begun and not ended; without flash, there is no other program
# Only written.
BOARD_FLASH_CLOCK = 0x04
BOARD_FLASH_SELECT = 0x08
# Only read.
BOARD_AFTER_BREAK = 0x04
BOARD_AFTER_EXIT = 0x08
BOARD_STATUS_SHIFT = 8

FLASH_PINS = wiring.Signature({"cs": Out(1), "clk": Out(1), "copi": Out(1), "cipo": In(1)})

_SETTLING_SECONDS = 20e-6  # iCE40 block RAM reads zero for a while after configuration


class FlashPins(wiring.PureInterface):
    cs: Signal  # 1 selects the flash
    clk: Signal
    copi: Signal
    cipo: Signal


class Supervisor(wiring.Component):
    """Resets the core at power-up, the button, a BREAK and the end of a program."""

    steady: Signal  # the clock is locked, and the button is up
    line_break: Signal
    finished: Signal
    exit_code: Signal
    reset: Signal
    bus: PeripheralBus
    flash: FlashPins

    def __init__(self, *, clock_hz: float, has_flash: bool) -> None:
        self._clock_hz, self._has_flash = clock_hz, has_flash
        super().__init__(
            {
                **dict.fromkeys(("steady", "line_break", "finished"), In(1)),
                "exit_code": In(16),
                "reset": Out(1, init=1),
                "bus": In(PERIPHERAL_BUS),
                "flash": Out(FLASH_PINS),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        settling = Signal(math.ceil(math.log2(_SETTLING_SECONDS * self._clock_hz + 2)) + 1)
        running = settling[-1]
        after_break, after_exit, status = Signal(), Signal(), Signal(8)

        m.d.sync += self.reset.eq(~running)
        with m.If(~running):
            m.d.sync += settling.eq(settling + 1)
        with m.If(~self.steady | self.line_break | self.finished & running):
            m.d.sync += [
                settling.eq(0),
                after_break.eq(self.steady & self.line_break),
                after_exit.eq(self.steady & ~self.line_break),
                # A failure must not wrap around to 0.
                status.eq(self.exit_code[:8] | self.exit_code[8:].any().replicate(8)),
            ]

        flash_data, incomplete = Signal(), Signal()
        if self._has_flash:
            m.d.sync += flash_data.eq(self.flash.cipo)
            written = {
                BOARD_FLASH_DATA: self.flash.copi,
                BOARD_FLASH_CLOCK: self.flash.clk,
                BOARD_FLASH_SELECT: self.flash.cs,
            }
        else:
            written = {BOARD_INCOMPLETE: incomplete}
        with m.If(self.bus.selected & self.bus.write):
            m.d.sync += [
                bit.eq((self.bus.write_data & mask).any()) for mask, bit in written.items()
            ]
        m.d.comb += self.bus.read_data.eq(
            Mux(flash_data, BOARD_FLASH_DATA, 0)
            | Mux(incomplete, BOARD_INCOMPLETE, 0)
            | Mux(after_break, BOARD_AFTER_BREAK, 0)
            | Mux(after_exit, BOARD_AFTER_EXIT, 0)
            | status.shift_left(BOARD_STATUS_SHIFT)
        )
        return m
