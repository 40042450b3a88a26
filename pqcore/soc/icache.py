"""A direct-mapped instruction cache, between the core and a slow memory.

A line has one tag, and a bit for each of its words that is present. Words enter one at a time, as
the core fetches them. So a miss reads nothing that the core did not ask for, and code that runs
only once runs as fast as the memory allows.

    address:  | tag | line | word | 00 |
"""

from amaranth.hdl import Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory, WritePort
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from pqcore.pipeline.bus import FETCH_BUS, FetchBus
from pqcore.units.logic import named, registered

LINE_WORDS = 8
LINE_BYTES = 4 * LINE_WORDS


class InstructionCache(wiring.Component):
    """With `width` 2, a word at an even place comes together with the next, for paired issue."""

    core: FetchBus
    memory: FetchBus  # it is shown every address, but need answer only while `missed` is high
    missed: Signal

    def __init__(self, *, size: int, width: int) -> None:
        self._lines, self._width = size // LINE_BYTES, width
        self._word_bits, self._line_bits = exact_log2(LINE_WORDS), exact_log2(self._lines)
        super().__init__({"core": In(FETCH_BUS), "memory": Out(FETCH_BUS), "missed": Out(1)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        core, memory = self.core, self.memory
        tag_bits = 30 - self._line_bits - self._word_bits
        parts = data.StructLayout(
            {"word": self._word_bits, "line": self._line_bits, "tag": tag_bits}
        )
        shown = data.View(parts, core.address[2:])
        asked = data.View(parts, registered(m, "asked", core.address[2:]))  # the one to answer

        entry = data.StructLayout({"tag": tag_bits, "present": LINE_WORDS})
        m.submodules.tags = tags = Memory(shape=entry, depth=self._lines, init=[])
        update = tags.write_port()
        lookup = tags.read_port()
        m.d.comb += lookup.addr.eq(shown.line)
        is_fresh, fresh = _just_written(m, "entry", update, asked.line)
        stored, fresh = lookup.data, data.View(entry, fresh)
        present = named(m, "present", Mux(is_fresh, fresh.present, stored.present))

        # A RAM cannot be emptied at once. While it is, a line a cycle, every fetch misses.
        clearing, cleared_line = Signal(init=1), Signal(self._line_bits)
        tags_match = Mux(is_fresh, fresh.tag == asked.tag, stored.tag == asked.tag)
        same_tag = named(m, "same_tag", tags_match & ~clearing)
        hit = named(m, "hit", same_tag & present.bit_select(asked.word, 1))
        fills = named(m, "fills", memory.valid & ~memory.error & ~clearing)

        with m.If(clearing):
            m.d.comb += [update.en.eq(1), update.addr.eq(cleared_line), update.data.eq(0)]
            m.d.sync += [cleared_line.eq(cleared_line + 1), clearing.eq(~cleared_line.all())]
        with m.Else():
            kept = Mux(same_tag, present, 0)
            m.d.comb += [
                update.en.eq(fills),
                update.addr.eq(asked.line),
                update.data.tag.eq(asked.tag),
                update.data.present.eq(kept | Const(1) << asked.word),
            ]
        with m.If(core.invalidate):
            m.d.sync += [clearing.eq(1), cleared_line.eq(0)]

        words = self._banks(m, shown.as_value(), asked.as_value(), fills)
        is_odd = asked.word[0]
        m.d.comb += [
            self.missed.eq(~hit),
            memory.address.eq(core.address),
            memory.invalidate.eq(core.invalidate),
            core.valid.eq(hit | memory.valid),
            core.error.eq(~hit & memory.error),
            core.word.eq(Mux(hit, Mux(is_odd, words[-1], words[0]), memory.word)),
        ]
        if self._width == 2:
            next_is_present = present.bit_select(asked.word | 1, 1)
            m.d.comb += [
                core.next_word.eq(words[1]),
                core.has_next.eq(hit & ~is_odd & next_is_present),
            ]
        return m

    def _banks(self, m: Module, shown: Value, asked: Value, fills: Value) -> list[Value]:
        """The words that were read. For pairs, even and odd words each have a RAM."""
        bank_bits, depth = exact_log2(self._width), self._lines * LINE_WORDS // self._width
        words = []
        for number in range(self._width):
            m.submodules[f"bank{number}"] = bank = Memory(shape=32, depth=depth, init=[])
            write = bank.write_port()
            read = bank.read_port()
            m.d.comb += [
                read.addr.eq(shown[bank_bits:]),
                write.addr.eq(asked[bank_bits:]),
                write.data.eq(self.memory.word),
                write.en.eq(fills & (asked[:bank_bits] == number)),
            ]
            is_fresh, fresh = _just_written(m, f"word{number}", write, write.addr)
            words.append(Mux(is_fresh, fresh, read.data))
        return words


def _just_written(m: Module, name: str, port: WritePort, asked: Value) -> tuple[Value, Value]:
    """Whether a RAM's word at `asked` was written as it was read, and what with.

    A transparent read port would compare the addresses a cycle sooner, when the read's comes late.
    """
    was_written, at = (
        registered(m, f"{name}_written", port.en),
        registered(m, f"{name}_at", port.addr),
    )
    return was_written & (at == asked), registered(m, f"last_{name}", Value.cast(port.data))
