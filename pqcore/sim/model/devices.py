"""The model's peripherals."""

from bisect import bisect_right

from pqcore import memory_map
from pqcore.isa.fields import WORD_MASK
from pqcore.isa.privileged import Interrupt
from pqcore.memory_map import CLINT, FINISHER, UART
from pqcore.sim.run import Run

_TIMER, _SOFTWARE, _EXTERNAL = map(int, (Interrupt.TIMER, Interrupt.SOFTWARE, Interrupt.EXTERNAL))


class Counter:
    """A 64-bit register that goes up with `now`, and can be written a half at a time."""

    def __init__(self) -> None:
        self._offset = 0

    def value(self, now: int) -> int:
        return (now + self._offset) % (1 << 64)

    def half(self, high: bool, now: int) -> int:
        return self.value(now) >> 32 * high & WORD_MASK

    def write(self, high: bool, word: int, now: int) -> None:
        """The word is what `now` + 1 sees. The write takes the place of that count."""
        self._offset = with_half(self.value(now), high, word) - (now + 1)


def with_half(value: int, high: bool, word: int) -> int:
    return value & ~(WORD_MASK << 32 * high) | word << 32 * high


class Devices:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._mtime = Counter()
        self._mtimecmp = (1 << 64) - 1
        self._msip = 0
        self._divisor_latch = 0
        # The last store to the CLINT: its cycle, and the lines that it was too late to change.
        self._stored_at, self._lines_then, self._timer_next = -1, 0, 0

    def pending(self, cycle: int) -> int:
        """mip. The timer's comparison takes a cycle."""
        external = bisect_right(self._run.external_edges, cycle) & 1
        return self._clint_lines(cycle) | external << _EXTERNAL

    def _clint_lines(self, cycle: int) -> int:
        if cycle <= self._stored_at:
            return self._lines_then
        if cycle == self._stored_at + 1:
            return self._timer_next | self._msip << _SOFTWARE
        return (self._mtime.value(cycle - 1) >= self._mtimecmp) << _TIMER | self._msip << _SOFTWARE

    def cycles_to_timer(self, cycle: int) -> int:
        return max(self._mtimecmp - self._mtime.value(cycle - 1), self._stored_at + 2 - cycle, 0)

    def answer(self, address: int, size: int) -> bool:
        timer = () if "timer" in self._run.config.trim else memory_map.CLINT_WORDS
        in_word = address == FINISHER.base or address - CLINT.base in timer
        return address in UART or (in_word and size == 4)

    def load(self, address: int, size: int, cycle: int) -> int:
        if address in UART:
            first = address - UART.base
            return sum(self._read_uart(first + n) << 8 * n for n in range(size))
        if address not in CLINT:
            return 0
        register, is_high = address - CLINT.base & ~4, bool(address & 4)
        if register == memory_map.CLINT_MTIME:
            return self._mtime.half(is_high, cycle)
        if register == memory_map.CLINT_MTIMECMP:
            return self._mtimecmp >> 32 if is_high else self._mtimecmp & WORD_MASK
        return self._msip

    def store(self, address: int, size: int, value: int, cycle: int) -> None:
        high, register = bool(address & 4), address - CLINT.base & ~4
        if address in CLINT:
            then, after = self._clint_lines(cycle), self._clint_lines(cycle + 1)
            self._stored_at, self._lines_then, self._timer_next = cycle, then, after & 1 << _TIMER
        if address in UART:
            for n in range(size):
                self._write_uart(address - UART.base + n, value >> 8 * n & 0xFF)
        elif address in FINISHER:
            if value & 0xFFFF == memory_map.FINISHER_PASS:
                self._run.finish(0)
            elif value & 0xFFFF == memory_map.FINISHER_FAIL:
                self._run.finish(value >> 16)
        elif register == memory_map.CLINT_MSIP:
            self._msip = value & 1
        elif register == memory_map.CLINT_MTIMECMP:
            self._mtimecmp = with_half(self._mtimecmp, high, value)
        else:
            self._mtime.write(high, value, cycle)

    def _read_uart(self, register: int) -> int:
        console = self._run.console
        byte, ended = console.next_byte, console.ended
        if register == memory_map.UART_DATA:
            if not self._divisor_latch:
                console.take()
            return byte or 0
        if register == memory_map.UART_STATUS:
            console.poll()
            status = memory_map.UART_RECEIVED * (byte is not None) | memory_map.UART_BREAK * ended
            return status | memory_map.UART_CAN_SEND | memory_map.UART_IDLE
        return self._divisor_latch if register == memory_map.UART_LINE_CONTROL else 0

    def _write_uart(self, register: int, byte: int) -> None:
        if register == memory_map.UART_DATA and not self._divisor_latch:
            self._run.console.send(byte)
        elif register == memory_map.UART_LINE_CONTROL:
            self._divisor_latch = byte & memory_map.UART_DIVISOR_LATCH
