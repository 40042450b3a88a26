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

    def __contains__(self, address: int) -> bool:
        return 0 <= address - self.base < self.size


RAM_BASE = 0x8000_0000
RAM_SIZES = (4 * KIB, 64 * MIB)  # the least and the most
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
UART_BREAK = 0x10  # in simulation: the input has ended
UART_CAN_SEND = 0x20
UART_IDLE = 0x40


def format_size(size: int) -> str:
    """A size as a config file spells it."""
    for suffix, unit in (("M", MIB), ("K", KIB)):
        if size % unit == 0:
            return f"{size // unit}{suffix}"
    return str(size)


def parse_ram_size(size: object) -> int:
    """Bytes, from a number or from text such as "256K" or "4 MiB"."""
    least, most = RAM_SIZES
    if found := re.fullmatch(r"(\d{1,12}) *(?:([KM])I?)?B?", str(size).strip().upper()):
        count = int(found[1]) * {None: 1, "K": KIB, "M": MIB}[found[2]]
        if least <= count <= most and count.bit_count() == 1:
            return count
    raise PqcoreError(
        f"ram_size must be a power of two from {format_size(least)} to {format_size(most)}, "
        f'such as "256K", not {size!r}.'
    )
