"""A board's clock: its oscillator as it is, or through the PLL."""

from typing import Any

from amaranth.hdl import Const, Module, Value
from amaranth.lib import io

from pqcore.fpga import pll
from pqcore.fpga.board import Board
from pqcore.fpga.family import ECP5

# The package and pin whose pad the PLL takes over, on the iCE40 parts that have only one PLL.
_PLL_PAD = ("SG48", "35")


class BoardClock:
    def __init__(self, board: Board, mhz: float) -> None:
        platform = board.make_platform()
        oscillator = platform.default_clk_frequency / 1e6
        self._family = board.chip.family
        self._bypass = pll.Dividers(oscillator, 1, 1, 1)
        self._choices = [self._bypass, *self._family.pll_choices(oscillator)]
        self._dividers = pll.closest(self._choices, mhz)
        self.mhz = self._dividers.mhz
        pin = platform.lookup(platform.default_clk).ios[0]
        on_pad = (board.package, *getattr(pin, "names", ())) == _PLL_PAD
        self._from_pad = board.pll_input == "pad" if board.pll_input else on_pad

    def fastest_within(self, mhz: float) -> float | None:
        return max((each.mhz for each in self._choices if each.mhz <= mhz), default=None)

    def drive(self, m: Module, pin: Any, clock: Value) -> Value:
        """Drives `clock` from the oscillator's pin; returns whether it is steady."""
        if self._from_pad and self._dividers is not self._bypass:
            return pll.ice40_pll(m, self._dividers, pin.io, clock)
        m.submodules.oscillator = oscillator = io.Buffer(io.Direction.Input, pin)
        if self._dividers is self._bypass:
            m.d.comb += clock.eq(oscillator.i)
            return Const(1)
        make = pll.ecp5_pll if self._family is ECP5 else pll.ice40_pll
        return make(m, self._dividers, oscillator.i, clock)
