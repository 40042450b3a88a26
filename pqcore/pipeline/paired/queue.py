"""The queue between fetch and pairing. It takes up to two words a cycle, and gives up to two.

Fetch brings words faster than they issue, and so runs ahead. The words that wait here keep the
pipes busy while fetch goes to a predicted target.
"""

from amaranth.hdl import Assert, Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from pqcore.pipeline.stages import FETCHED
from pqcore.timing import QUEUE_WORDS
from pqcore.units.logic import named


class Queue(wiring.Component):
    incoming: list[data.View]  # the second is valid only if the first is
    has_room: Signal  # for two. If it has not, `incoming` is ignored
    oldest: list[data.View]
    popped: Signal  # how many of those leave
    clear: Signal
    count: Signal
    pushed: Signal

    def __init__(self) -> None:
        super().__init__(
            {
                "incoming": In(FETCHED).array(2),
                "has_room": Out(1),
                "oldest": Out(FETCHED).array(2),
                "popped": In(2),
                "clear": In(1),
                "count": Out(range(QUEUE_WORDS + 1)),
                "pushed": Out(2),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        head, tail = Signal(range(QUEUE_WORDS)), Signal(range(QUEUE_WORDS))
        first, second = self.incoming
        m.d.comb += [
            self.has_room.eq(self.count <= QUEUE_WORDS - 2),
            self.pushed.eq(Mux(self.has_room, first.valid + second.valid, 0)),
        ]
        m.d.sync += [
            head.eq(head + self.popped),
            tail.eq(tail + self.pushed),
            self.count.eq(self.count + self.pushed - self.popped),
        ]
        with m.If(self.clear):
            m.d.sync += [head.eq(0), tail.eq(0), self.count.eq(0)]

        # Even places are in one RAM and odd places in another, so any two neighbours are in both.
        # Both are written whenever there is room, and `tail` passes only the valid words.
        entries = []
        for parity in range(2):
            memory = Memory(shape=len(_stored(first)), depth=QUEUE_WORDS // 2, init=[])
            m.submodules[f"bank{parity}"] = memory
            write, read = memory.write_port(), memory.read_port(domain="comb")
            m.d.comb += [
                write.en.eq(self.has_room),
                write.addr.eq((tail + (1 - parity))[1:]),
                write.data.eq(Mux(tail[0] == parity, _stored(first), _stored(second))),
                read.addr.eq((head + (1 - parity))[1:]),
            ]
            entries.append(named(m, f"entry{parity}", read.data))
        for place, out in enumerate(self.oldest):
            m.d.comb += [
                out.valid.eq(self.count > place),
                _stored(out).eq(Mux(head[0] == place, *entries)),
            ]

        m.d.sync += Assert(self.popped <= self.count, "a word leaves an empty queue")
        m.d.sync += Assert(first.valid | ~second.valid, "the queue gets a second word alone")
        return m


def _stored(entry: data.View) -> Cat:
    return Cat(entry.word, entry.pc[2:], entry.error, entry.predicted)
