"""The sparse product's datapath. One term enters it each cycle, and adds 64 bits to `sum`.

    read the term -> subtract its position -> read three dense words -> shift -> shift and add

A secret position addresses only the dense RAM, which is private and answers in a fixed time.
"""

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib.memory import Memory, ReadPort

from pqcore import StatefulUnit
from pqcore.units.logic import delayed, named, registered, registered_if

POSITION_BITS = 16
WINDOW_BITS = 64
DENSE_WORDS = (1 << POSITION_BITS) // 32
TERMS = 256
DRAINING_CYCLES = 4  # from a term's address to its part of the sum

_BANKS = 4  # of the dense RAM, so that any three neighbouring words are in three of them
_IN_WINDOW = (WINDOW_BITS - 1).bit_length()  # the bits of a position that count within a window


class SparseUnit(StatefulUnit):
    is_prompt = True

    def elaborate(self, platform: object) -> Module:
        m = Module()
        taken = named(m, "taken", self.valid & self.ready)
        m.d.sync += self.done.eq(taken)

        # An instruction acts in its second cycle, so `valid`, which comes late, drives little.
        def acts(name: str) -> Value:
            return registered(m, f"is_{name}", taken & self.runs(f"sparse.{name}"))

        first, second = (registered(m, f"source{n}", x) for n, x in enumerate(self.sources))

        is_owned, n = Signal(), Signal(POSITION_BITS)
        words_loaded, terms_loaded = Signal(range(DENSE_WORDS)), Signal(range(TERMS))
        window = Signal(POSITION_BITS - _IN_WINDOW)
        claims, loads_word, loads_term = acts("claim"), acts("dense"), acts("term")
        with m.If(claims):
            m.d.sync += is_owned.eq(1)
        with m.If(acts("release")):
            m.d.sync += is_owned.eq(0)
        with m.If(loads_word):
            m.d.sync += words_loaded.eq(words_loaded + 1)
        with m.If(loads_term):
            m.d.sync += terms_loaded.eq(terms_loaded + 1)
        with m.If(acts("start")):
            m.d.sync += [n.eq(first), words_loaded.eq(0), terms_loaded.eq(0), window.eq(0)]

        # `index` counts the cycles of a window. The first of them is the instruction's second.
        begins, index, weight = acts("window"), Signal(range(2 * TERMS)), Signal(range(TERMS))
        with m.If(~self.busy):
            m.d.sync += [index.eq(0), weight.eq(self.sources[0])]
            m.d.sync += self.busy.eq(taken & self.runs("sparse.window"))
        with m.Elif(index == weight + (DRAINING_CYCLES - 1)):
            m.d.sync += [self.busy.eq(0), window.eq(window + 1)]
        with m.Else():
            m.d.sync += index.eq(index + 1)
        m.d.comb += self.ready.eq(~self.busy)

        # Nothing is loaded during a window. Saying so spares the logic for a collision in a RAM.
        reading = named(m, "reading", self.busy & ~loads_word & ~loads_term)
        m.submodules.terms = terms = Memory(shape=2 * POSITION_BITS, depth=TERMS, init=[])
        write, read = terms.write_port(), terms.read_port()
        m.d.comb += [
            write.en.eq(loads_term),
            write.addr.eq(terms_loaded),
            write.data.eq(Cat(first[:POSITION_BITS], second[:POSITION_BITS])),
            read.en.eq(reading),
            read.addr.eq(index),
        ]
        banks = []
        for number in range(_BANKS):
            m.submodules[f"dense{number}"] = bank = Memory(
                shape=32, depth=DENSE_WORDS // _BANKS, init=[]
            )
            write = bank.write_port()
            m.d.comb += [
                write.en.eq(loads_word & (words_loaded[:2] == number)),
                write.addr.eq(words_loaded[2:]),
                write.data.eq(first),
            ]
            banks.append(bank.read_port())
            m.d.comb += banks[-1].en.eq(reading)

        total = Signal(WINDOW_BITS, name="sum")
        position, flip = read.data[:POSITION_BITS], read.data[POSITION_BITS:]
        counts = delayed(m, "counts", self.busy & (index < weight), DRAINING_CYCLES)
        with m.If(self.busy):
            offset = window.shift_left(_IN_WINDOW)
            part = self._dense_from(m, banks, offset, position, n) ^ self._flipped(m, window, flip)
            with m.If(counts):
                m.d.sync += total.eq(total ^ part)
        with m.If(begins):
            m.d.sync += total.eq(0)

        answer = Mux(acts("low"), total[:32], 0) | Mux(acts("high"), total[32:], 0)
        m.d.comb += self.results[0].eq(answer | claims & ~is_owned)
        return m

    def _dense_from(
        self, m: Module, banks: list[ReadPort], offset: Value, position: Value, n: Value
    ) -> Value:
        """The dense bits from (offset - position) mod n on, three cycles later."""
        difference = registered(m, "difference", offset - position)
        start = named(m, "start", (difference + Mux(difference[-1], n, 0))[:POSITION_BITS])

        for number, bank in enumerate(banks):
            m.d.comb += bank.addr.eq((start[5:] + (_BANKS - 1 - number))[2:])

        # Each step shifts by one bit of `start`, and keeps only what the later steps can reach.
        bits, shift = (
            Cat(bank.data for bank in banks).replicate(2),
            registered(m, "shift", start[:7]),
        )
        for step in reversed(range(len(shift))):
            reach = WINDOW_BITS + (1 << step) - 1
            bits = Mux(shift[step], bits[1 << step :][:reach], bits[:reach])
            bits = registered_if(step == 4, m, f"shifted{step}", bits)
            if step == 4:
                shift = registered(m, "fine_shift", shift[:step])
        return bits

    def _flipped(self, m: Module, window: Value, flip: Value) -> Value:
        """The bit at `flip` if it lies in the window, three cycles later."""
        is_inside = delayed(m, "is_inside", flip[_IN_WINDOW:] == window, 2)
        place = delayed(m, "place", flip[:_IN_WINDOW], 2)
        row = registered(m, "row", is_inside << place[3:])
        column = registered(m, "column", Const(1) << place[:3])
        return Cat(Mux(each, column, 0) for each in row)
