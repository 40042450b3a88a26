"""A board's `System` with what is soldered around it: a serial adapter and a SPI flash."""

import ctypes
import struct
from collections import deque
from functools import cache

from support import host_library

from pqcore.fpga.top import System
from pqcore.sim.translate import c_text, translate
from pqcore.soc.ram import BlockRam, SinglePortRam
from pqcore.soc.serial import BAUD

CLOCK_HZ = 4 * BAUD  # the fewest cycles a byte
INPUTS = ("rx", "locked", "button", "flash__cipo")
OUTPUTS = ("tx", "flash__cs", "flash__clk", "flash__copi")

# It has no runtime to clear its .bss, and ends with status 7 only if both ends of that are zero.
READS_ITS_BSS = """
    .option norelax /* gp is not set */
    .section .text.init, "ax"
    .globl _start
_start:
    lw t1, first; lw t2, last; or t1, t1, t2; snez t1, t1; addi t1, t1, 7
    slli t1, t1, 16; li t2, 0x3333; or t1, t1, t2; li t0, 0x100000; sw t1, 0(t0)
1:  j 1b
    .bss
first: .zero 40
last: .zero 4"""


class Flash:
    """Mode 0. It starts in deep power-down, as an iCE40 leaves it, and takes 30 us to wake."""

    def __init__(self, content, clock_hz):
        self.content, self.waking_time = content, 30e-6 * clock_hz
        self.awake_at, self.bits, self.command, self.clock, self.out = None, 0, 0, 0, 1
        self.selected = False

    def step(self, now, selected, clock, data):
        if not selected:
            if (self.bits, self.command) == (8, 0xAB):
                self.awake_at = now + self.waking_time
            self.bits, self.command, self.out = 0, 0, 1
        elif clock and not self.clock:
            if self.bits == 0:
                self.listening = self.awake_at is not None and now >= self.awake_at
            if self.bits < 32:
                self.command = self.command << 1 | data
            self.bits += 1
        elif self.clock and not clock and self.bits >= 32:
            if self.listening and self.command >> 24 == 0x03:
                offset, bit = divmod(self.bits - 32, 8)
                at = (self.command & 0xFF_FFFF) + offset
                self.out = self.content[at] >> 7 - bit & 1 if at < len(self.content) else 1
        self.clock, self.selected = clock, selected


@cache
def _translated(config, memory, clock_hz, baud, in_c):
    words = [word for (word,) in struct.iter_unpack("<I", memory)]
    ram = (
        SinglePortRam()
        if config.single_port_ram
        else BlockRam(size=config.ram.size, words=words, banks=config.issue_width)
    )
    system = System(config, ram, clock_hz=clock_hz, baud=baud)
    if not in_c:
        return translate(system, INPUTS, OUTPUTS)
    steps = "".join(f"c->i_{name} = {name};" for name in INPUTS)
    pins = " | ".join(f"c->o_{name} << {bit}" for bit, name in enumerate(OUTPUTS))
    library = host_library(f"""{c_text(system, INPUTS, OUTPUTS)}
        const struct circuit *reset_state(void) {{ return &RESET; }}
        int size(void) {{ return sizeof RESET; }}
        int step(struct circuit *c, int {", int ".join(INPUTS)}) {{ {steps} tick(c); return {pins}; }}""")
    library.reset_state.restype = ctypes.c_void_p
    levels = [tuple(n >> bit & 1 for bit in range(len(OUTPUTS))) for n in range(1 << len(OUTPUTS))]

    def cycles():
        state = ctypes.create_string_buffer(ctypes.string_at(library.reset_state(), library.size()))
        inputs = yield
        while True:
            inputs = yield levels[library.step(state, *inputs)]

    return cycles


class SimulatedBoard:
    """Just powered up. The adapter keeps its baud rate by a clock of its own.

    `in_c` takes some seconds to build, and then runs ten times as fast.
    """

    def __init__(
        self, config, *, firmware=None, flash=b"", clock_hz=CLOCK_HZ, baud=BAUD, in_c=False
    ):
        memory = bytes(firmware.load(config.ram)) if firmware else b""
        self._cycles = _translated(config, memory, clock_hz, baud, in_c)()
        next(self._cycles)
        self.flash, self.bit_time = Flash(flash, clock_hz), clock_hz / baud
        self.now, self.tx, self.output = 0, 1, bytearray()
        self.levels = deque()  # for rx, one a cycle
        self._receiver = self._receive()

    def send(self, content):
        for byte in content:
            bits = [0, *(byte >> n & 1 for n in range(8)), 1]
            self.levels += [bits[int(n / self.bit_time)] for n in range(int(10 * self.bit_time))]

    def send_break(self):
        self.levels += [0] * round(25 * self.bit_time) + [1] * round(self.bit_time)

    def run(self, cycles, *, button=0):
        for _ in range(cycles):
            rx = self.levels.popleft() if self.levels else 1
            self.tx, *pins = self._cycles.send((rx, 1, button, self.flash.out))
            self.flash.step(self.now, *pins)
            next(self._receiver)
            self.now += 1

    def press_button(self):
        self.run(round(12 * self.bit_time), button=1)
        self.output.clear()

    def read(self, count, limit=50_000):
        self._wait(lambda: len(self.output) >= count, limit)
        text, self.output = bytes(self.output[:count]), self.output[count:]
        return text

    def read_until(self, ending, limit=50_000):
        self._wait(lambda: ending in self.output, limit)
        return self.read(self.output.index(ending) + len(ending))

    def _wait(self, done, limit):
        deadline = self.now + limit
        while not done():
            assert self.now < deadline, f"only {bytes(self.output)} came"
            self.run(4)

    def _receive(self):
        while True:
            while self.tx:
                yield
            start, bits = self.now, []
            for n in range(10):
                while self.now < start + int((n + 0.5) * self.bit_time):
                    yield
                bits.append(self.tx)
            assert (bits[0], bits[9]) == (0, 1), "a framing error"
            self.output.append(sum(bit << n for n, bit in enumerate(bits[1:9])))
