"""Every address, stated once. The map is that of QEMU's `virt` machine."""

import re
from dataclasses import dataclass

from pqcore.errors import PqcoreError

KIB = 1 << 10
MIB = 1 << 20


@dataclass(frozen=True)
class Region:
    base: int
    size: int

    @property
    def end(self) -> int:
        return self.base + self.size

    @property
    def address_bits(self) -> int:
        """How many it takes to tell its bytes apart."""
        return (self.size - 1).bit_length()

    @property
    def parts(self) -> list["Region"]:
        """It as powers of two, largest first, so that each is aligned: 56K is 32K, 16K and 8K."""
        parts, base = [], self.base
        for bit in reversed(range(self.size.bit_length())):
            if self.size >> bit & 1:
                parts.append(Region(base, 1 << bit))
                base += 1 << bit
        return parts

    @property
    def is_power_of_two(self) -> bool:
        return self.size.bit_count() == 1

    def __contains__(self, address: int) -> bool:
        return 0 <= address - self.base < self.size


RAM_BASE = 0x8000_0000
RAM_STEP = 4 * KIB  # every size of RAM is a multiple of this
RAM_SIZES = (RAM_STEP, 64 * MIB)  # the least and the most
SIMULATED_RAM_SIZE = 4 * MIB
BANK_SIZE = 64 * KIB  # of each of the UP5K's two single-port banks
BANK_BIT = BANK_SIZE.bit_length() - 1

BOOT_ROM = Region(0x1000, 2 * KIB)  # on boards; it can be fetched from, but not read

FINISHER = Region(0x0010_0000, 4)
BOARD_CONTROL = Region(FINISHER.end, 4)  # on boards, and for the boot ROM alone
FINISHER_PASS = 0x5555
FINISHER_FAIL = 0x3333  # with the exit status in the upper half of the word

CLINT = Region(0x0200_0000, 0x1_0000)
CLINT_MSIP = 0x0000
CLINT_MTIMECMP = 0x4000
CLINT_MTIME = 0xBFF8
CLINT_WORDS = (CLINT_MSIP, CLINT_MTIMECMP, CLINT_MTIMECMP + 4, CLINT_MTIME, CLINT_MTIME + 4)

UART = Region(0x1000_0000, 8)
UART_DATA = 0
UART_LINE_CONTROL = 3
UART_STATUS = 5
UART_DIVISOR_LATCH = 0x80  # in line control: the data register stands for the baud divisor
UART_RECEIVED = 0x01
UART_OVERRUN = 0x02  # on a board: input was lost just before the byte that is now received
UART_BREAK = 0x10  # in simulation: the input has ended
UART_CAN_SEND = 0x20
UART_IDLE = 0x40


def format_size(size: int) -> str:
    """A size as a config file spells it."""
    for suffix, unit in (("M", MIB), ("K", KIB)):
        if size and size % unit == 0:
            return f"{size // unit}{suffix}"
    return str(size)


def size_in_bytes(size: object) -> int | None:
    """From a number, or from text such as "256K", "4 MiB" or "0x8000". None if it is neither."""
    text = str(size).strip().upper()
    if re.fullmatch(r"0X[0-9A-F]{1,12}", text):
        return int(text, 16)
    if found := re.fullmatch(r"(\d{1,12}) *(?:([KM])I?)?B?", text):
        return int(found[1]) * {None: 1, "K": KIB, "M": MIB}[found[2]]
    return None


def parse_ram_size(size: object) -> int:
    least, most = RAM_SIZES
    examples = '"256K"'
    if (count := size_in_bytes(size)) and least <= count <= most:
        if count % RAM_STEP == 0:
            return count
        below = count - count % RAM_STEP
        examples = f'"{format_size(below)}" or "{format_size(below + RAM_STEP)}"'
    raise PqcoreError(
        f"ram_size must be a multiple of {format_size(RAM_STEP)} from {format_size(least)} to "
        f"{format_size(most)}, such as {examples}, not {size!r}."
    )
