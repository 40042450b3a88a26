"""The serial line: 8 data bits, no parity, 1 stop bit."""

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from pqcore.errors import PqcoreError
from pqcore.soc.uart import BYTE_PORT, BytePort
from pqcore.units.logic import registered

BAUD = 115_200
MAX_BAUD_ERROR = 0.02
QUEUE_DEPTH = 256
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
    line_break: Signal  # rx has been low for a whole frame, and still is

    def __init__(self, *, clock_hz: float, baud: int = BAUD) -> None:
        self._bit_time = clocks_per_bit(clock_hz, baud)
        super().__init__(
            {"port": In(BYTE_PORT), "tx": Out(1, init=1), "rx": In(1, init=1), "line_break": Out(1)}
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        self._transmit(m)
        self._queue(m, *self._receive(m))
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

    def _receive(self, m: Module) -> tuple[Signal, Signal]:
        """A pulse for each byte, and the byte."""
        line = Signal(init=1)
        m.submodules.synchroniser = FFSynchronizer(self.rx, line, init=1)
        timer = Signal(range(self._bit_time), name="rx_timer")
        bits_left = Signal(range(_FRAME_BITS + 1), name="rx_bits_left")
        shifter = Signal(8, name="rx_shifter", reset_less=True)
        arrived = Signal()

        m.d.sync += timer.eq(timer + 1)
        with m.If(line):
            m.d.sync += self.line_break.eq(0)
        with m.If(bits_left == 0):
            m.d.sync += timer.eq(self._bit_time - self._bit_time // 2)  # to sample mid-bit
            # A level and not an edge, so that a BREAK that begins inside a byte is still seen.
            with m.If(~line & ~self.line_break):
                m.d.sync += bits_left.eq(_FRAME_BITS)
        with m.Elif(timer == self._bit_time - 1):
            m.d.sync += [
                timer.eq(0),
                bits_left.eq(bits_left - 1),
                shifter.eq(Cat(shifter[1:], line)),
            ]
            with m.If((bits_left == _FRAME_BITS) & line):  # a glitch, not a start bit
                m.d.sync += bits_left.eq(0)
            with m.If(bits_left == 1):
                m.d.comb += arrived.eq(line)
                m.d.sync += self.line_break.eq(~line & (shifter == 0))
        return arrived, shifter

    def _queue(self, m: Module, arrived: Signal, byte: Signal) -> None:
        """Keeps input while the program is busy, with a mark on each byte that follows a loss."""
        # A byte is never used in the cycle that it is written, which spares Yosys a bypass.
        attributes = {"no_rw_check": 1, "ram_style": "block"}
        m.submodules.queue = queue = Memory(shape=9, depth=QUEUE_DEPTH, init=[], attrs=attributes)
        write, read = queue.write_port(), queue.read_port(domain="comb")
        port = self.port

        # The newest byte waits in the last free slot. One that comes meanwhile takes its place.
        waiting = Signal()
        next_slot = (write.addr + 1)[: len(write.addr)]
        m.d.comb += [write.en.eq(arrived), write.data.eq(Cat(byte, waiting))]
        with m.If(arrived):
            m.d.sync += waiting.eq(1)
        with m.Elif(waiting & (next_slot != read.addr)):
            m.d.sync += [waiting.eq(0), write.addr.eq(next_slot)]

        # A second register keeps the RAM's delay out of the core's load path.
        oldest = registered(m, "oldest", read.data)
        has_oldest = registered(m, "has_oldest", (read.addr != write.addr) & ~port.take)
        m.d.sync += [
            port.received.eq(has_oldest & ~port.take),
            Cat(port.received_data, port.overrun).eq(oldest),
        ]
        with m.If(port.take & port.received):
            m.d.sync += read.addr.eq(read.addr + 1)
