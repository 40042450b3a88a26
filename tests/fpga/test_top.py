"""The board's top level, from its pins."""

import struct

import pytest

from pqcore import Config, PqcoreError
from pqcore.bench import ntt
from pqcore.bench.results import simulate
from pqcore.fpga.board import load_board
from pqcore.fpga.top import System
from pqcore.sim.translate import translate
from pqcore.soc.ram import BlockRam
from pqcore.soc.serial import clocks_per_bit
from pqcore.toolchain.compiler import find_compiler

CONFIG = load_board("ulx3s").fit(Config.preset("pqvalue"))


class Terminal:
    """115200 baud, by its own clock."""

    def __init__(self, clock_hz):
        memory = ntt.firmware(CONFIG, find_compiler()).load(CONFIG.ram)
        ram = BlockRam(size=len(memory), words=list(struct.unpack(f"<{len(memory) // 4}I", memory)))
        system = System(CONFIG, ram, clock_hz=clock_hz)
        self.cycles = translate(system, ["rx", "locked", "button"], ["tx"])()
        next(self.cycles)
        self.bit_time = clock_hz / 115200

    def wait(self, cycles, rx=1, button=0):
        return [self.cycles.send((rx, 1, button))[0] for _ in range(round(cycles))][-1]

    def type(self, byte):
        for bit in [0, *(byte >> n & 1 for n in range(8))]:
            self.wait(self.bit_time, rx=bit)

    def read_until(self, ending):
        text = b""
        while not text.endswith(ending):
            assert any(self.wait(1) == 0 for _ in range(50_000)), f"silence after {text}"
            assert self.wait(self.bit_time / 2) == 0
            *bits, stop = (self.wait(self.bit_time) for _ in range(9))
            assert stop == 1
            text += bytes([sum(bit << n for n, bit in enumerate(bits))])
        return text.decode()

    def read_table(self):
        return ntt.parse(self.read_until(b"mlkem_intt") + self.read_until(b"\n"))


def test_the_table_comes_after_reset_and_on_a_key():
    terminal = Terminal(clock_hz=8 * 115200)
    (wanted,) = simulate([CONFIG], engine="model", compiler=find_compiler()).cycles
    assert terminal.read_table() == wanted
    assert all(terminal.wait(1) for _ in range(3000))
    terminal.type(ord(" "))
    assert terminal.read_table() == wanted
    terminal.wait(20, button=1)
    assert terminal.read_until(b"kernel") == "\r\nkernel"


def test_the_baud_rate_at_the_boards_own_clock():
    assert Terminal(load_board("ulx3s").clock_mhz * 1e6).read_until(b"kernel") == "\r\nkernel"


def test_a_baud_rate_that_is_off_is_refused():
    assert clocks_per_bit(12e6, 1_000_000) == 12
    with pytest.raises(PqcoreError, match="2%"):
        clocks_per_bit(12e6, 1_843_200)
