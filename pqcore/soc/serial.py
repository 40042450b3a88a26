"""The serial line: 8 data bits, no parity, 1 stop bit."""

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

from pqcore.errors import PqcoreError
from pqcore.soc.uart import BYTE_PORT, BytePort

BAUD = 115_200
MAX_BAUD_ERROR = 0.02
_FRAME_BITS = 10


def clocks_per_bit(clock_hz: float, baud: int) -> int:
    clocks = max(round(clock_hz / baud), 4)  # fewer leave no middle of a bit to sample
    error = abs(clock_hz / clocks / baud - 1)
    if error > MAX_BAUD_ERROR:
        raise PqcoreError(
            f"a {clock_hz / 1e6:g} MHz clock makes {baud} baud {error:.1%} off, and the limit is "
            f"{MAX_BAUD_ERROR:.0%}. Choose another clock or a lower baud rate."
        )
    return clocks


class Serial(wiring.Component):
    port: BytePort
    tx: Signal
    rx: Signal

    def __init__(self, *, clock_hz: float, baud: int = BAUD) -> None:
        self._bit_time = clocks_per_bit(clock_hz, baud)
        super().__init__({"port": In(BYTE_PORT), "tx": Out(1, init=1), "rx": In(1, init=1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        self._transmit(m)
        self._receive(m)
        return m

    def _transmit(self, m: Module) -> None:
        timer = Signal(range(self._bit_time), name="tx_timer")
        bits_left = Signal(range(_FRAME_BITS + 1), name="tx_bits_left")
        shifter = Signal(8, name="tx_shifter", reset_less=True)

        m.d.comb += self.port.can_send.eq(bits_left == 0)
        m.d.sync += timer.eq(timer + 1)
        with m.If(self.port.can_send):
            m.d.sync += [timer.eq(0), shifter.eq(self.port.send_data)]
            with m.If(self.port.send):
                m.d.sync += [self.tx.eq(0), bits_left.eq(_FRAME_BITS)]
        with m.Elif(timer == self._bit_time - 1):
            m.d.sync += [
                timer.eq(0),
                bits_left.eq(bits_left - 1),
                Cat(self.tx, shifter).eq(Cat(shifter, 1)),
            ]

    def _receive(self, m: Module) -> None:
        line = Signal(init=1)
        m.submodules.synchroniser = FFSynchronizer(self.rx, line, init=1)
        timer = Signal(range(self._bit_time), name="rx_timer")
        bits_left = Signal(range(_FRAME_BITS + 1), name="rx_bits_left")
        shifter = Signal(8, name="rx_shifter", reset_less=True)
        was_high = Signal()

        m.d.sync += [timer.eq(timer + 1), was_high.eq(line)]
        with m.If(self.port.take):
            m.d.sync += self.port.received.eq(0)
        with m.If(bits_left == 0):
            m.d.sync += timer.eq(self._bit_time - self._bit_time // 2)  # to sample mid-bit
            with m.If(was_high & ~line):
                m.d.sync += bits_left.eq(_FRAME_BITS)
        with m.Elif(timer == self._bit_time - 1):
            m.d.sync += [
                timer.eq(0),
                bits_left.eq(bits_left - 1),
                shifter.eq(Cat(shifter[1:], line)),
            ]
            with m.If((bits_left == _FRAME_BITS) & line):  # a glitch, not a start bit
                m.d.sync += bits_left.eq(0)
            with m.If((bits_left == 1) & line):
                m.d.sync += [self.port.received.eq(1), self.port.received_data.eq(shifter)]
