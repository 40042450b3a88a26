"""The queue between fetch and pairing. It takes up to two words a cycle, and gives up to two.

Fetch brings words faster than they issue, and so runs ahead. The words that wait here keep the
pipes busy while fetch goes to a predicted target.
"""

from amaranth.hdl import Assert, Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from pqcore.pipeline.stages import FETCHED
from pqcore.timing import QUEUE_WORDS
from pqcore.units.logic import from_table
from pqcore.units.mapper import from_small_ram, late_mux


class Queue(wiring.Component):
    # In each of these twos, the second counts only if the first does.
    incoming: list[data.View]
    pushing: Signal  # a bit for each of `incoming` that enters
    oldest: list[data.View]
    popping: Signal  # a bit for each of `oldest` that leaves

    has_room: Signal  # for two. If it has not, `incoming` is ignored
    discard: Signal
    count: Signal

    def __init__(self) -> None:
        super().__init__(
            {
                "incoming": In(FETCHED).array(2),
                "pushing": Out(2),
                "oldest": Out(FETCHED).array(2),
                "popping": In(2),
                "has_room": Out(1),
                "discard": In(1),
                "count": Out(range(QUEUE_WORDS + 1)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        first, second = self.incoming
        head, after_head = self._pointers(m, "head", self.popping)
        tail, after_tail = self._pointers(m, "tail", self.pushing)
        a_round_ahead = head ^ QUEUE_WORDS
        m.d.comb += [
            self.count.eq(tail - head),
            self.has_room.eq((tail != a_round_ahead) & (after_tail != a_round_ahead)),
            self.pushing.eq(Mux(self.has_room, Cat(first.valid, second.valid), 0)),
            self.oldest[0].valid.eq(head != tail),
            self.oldest[1].valid.eq((head != tail) & (after_head != tail)),
        ]

        # Even places are in one RAM and odd places in another, so any two neighbours are in both.
        # Both are written whenever there is room, and `tail` passes only the valid words.
        entries = []
        for parity, (written, read_at) in enumerate([(after_tail, after_head), (tail, head)]):
            memory = Memory(shape=len(_stored(first)), depth=QUEUE_WORDS // 2, init=[])
            m.submodules[f"bank{parity}"] = memory
            write, read = memory.write_port(), memory.read_port(domain="comb")
            m.d.comb += [
                write.en.eq(self.has_room),
                write.addr.eq(written[1:]),
                write.data.eq(Mux(tail[0] == parity, _stored(first), _stored(second))),
                read.addr.eq(read_at[1:]),
            ]
            entries.append(from_small_ram(m, read.data))
        for place, out in enumerate(self.oldest):
            m.d.comb += _stored(out).eq(Mux(head[0] == place, *entries))

        is_there = Cat(each.valid for each in self.oldest)
        m.d.sync += Assert((self.popping & ~is_there) == 0, "a word leaves an empty queue")
        m.d.sync += Assert(first.valid | ~second.valid, "the queue gets a second word alone")
        return m

    def _pointers(self, m: Module, name: str, steps: Value) -> tuple[Signal, Signal]:
        """A place and the one after it, which move on by one for each bit of `steps`.

        They count two rounds of the queue, so that a full queue differs from an empty one.
        """
        places = 2 * QUEUE_WORDS
        this, after = Signal(range(places), name=name), Signal(range(places), init=1)
        for pointer in (this, after):
            one_on, two_on = (
                from_table([(place + n) % places for place in range(places)], pointer)
                for n in (1, 2)
            )
            m.d.sync += pointer.eq(late_mux(m, steps[1], two_on, Mux(steps[0], one_on, pointer)))
        with m.If(self.discard):
            m.d.sync += [this.eq(0), after.eq(1)]
        return this, after


def _stored(entry: data.View) -> Value:
    return Cat(entry.word, entry.pc[2:], entry.error, entry.predicted)
