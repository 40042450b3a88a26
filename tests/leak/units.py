"""A user's units: some with a fault that only their RTL shows."""

from amaranth import Module, Print, Signal
from amaranth.lib.memory import Memory

from pqcore import Extension, Instruction, PureUnit, StatefulUnit


def _record(name, funct3, reference, **fields):
    return Instruction(name, opcode=0x7B, funct3=funct3, funct7=9, reference=reference, **fields)


class Hasty(StatefulUnit):
    """It stays busy for as long as its operand has bits left, and its record does not say so."""

    def elaborate(self, platform):
        m = Module()
        left, taken = Signal(32), self.valid & self.ready
        m.d.comb += [self.busy.eq(left.any()), self.ready.eq(~self.busy)]
        m.d.sync += [self.done.eq(taken), left.eq(left >> 1)]
        with m.If(taken):
            m.d.sync += left.eq(self.sources[0])
        return m


class Quiet(StatefulUnit):
    """It takes 20 cycles to show a word, and is never busy."""

    def elaborate(self, platform):
        m = Module()
        word, left = Signal(32), Signal(5)
        m.d.sync += [self.done.eq(self.valid), left.eq(left - left.any())]
        with m.If(self.valid & self.runs("send")):
            m.d.sync += [word.eq(self.sources[0]), left.eq(20)]
        with m.If(left == 1):
            m.d.sync += self.results[0].eq(word)
        return m


class Table(StatefulUnit):
    """Four words of private RAM."""

    def elaborate(self, platform):
        m = Module()
        m.submodules.ram = ram = Memory(shape=32, depth=4, init=[])
        write, read = ram.write_port(), ram.read_port()
        m.d.comb += [write.addr.eq(self.sources[0]), read.addr.eq(self.sources[0])]
        m.d.comb += [write.data.eq(self.sources[1]), write.en.eq(self.valid & self.runs("put"))]
        m.d.comb += self.results[0].eq(read.data)
        m.d.sync += self.done.eq(self.valid)
        return m


class Step(PureUnit):
    """One result is data, and the other a pointer."""

    def elaborate(self, platform):
        m = Module()
        m.d.comb += [
            self.results[0].eq(self.sources[0] * 3),
            self.results[1].eq(self.sources[1] + 4),
        ]
        with m.If(self.sources[0] == 0x12345678):
            m.d.sync += Print("that word")
        return m


def _put(words, index, word):
    words[index % 4] = word


HASTY = Extension(
    "hasty", [_record("haste", 0, lambda a: None, reads=["rs1"], writes=[])], unit=Hasty
)
QUIET = Extension(
    "quiet",
    [
        _record("send", 4, lambda words, a: words.append(a), reads=["rs1"], writes=[]),
        _record("receive", 5, lambda words: words[-1], reads=[]),
    ],
    unit=Quiet,
    state=lambda: [0],
)
TABLE = Extension(
    "table",
    [_record("put", 1, _put, writes=[]), _record("get", 2, lambda x, n: x[n % 4], reads=["rs1"])],
    unit=Table,
    state=lambda: [0] * 4,
)
STEP = Extension(
    "step", [_record("step", 3, lambda a, b: (3 * a, b + 4), writes=["rd", "rs2"])], unit=Step
)
