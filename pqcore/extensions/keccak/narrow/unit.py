"""Takes the instructions, and joins the parts."""

from typing import ClassVar

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data

from pqcore import StatefulUnit
from pqcore.reference.keccak import LANES
from pqcore.units.logic import registered

from ..unit import POSITION_BITS, select
from .datapath import Datapath
from .passes import Passes
from .ram import StateRam
from .timing import Shape
from .window import Window


class NarrowUnit(StatefulUnit):
    """While it is `ready`, its registers follow the offered instruction. Only those that start
    some work wait for `valid`, which comes late in the cycle."""

    shape: ClassVar[Shape]

    def elaborate(self, platform: object) -> Module:
        m, shape = Module(), self.shape
        # The board flow knows by this name that no read of the RAM depends on a write.
        m.submodules.ram = ram = StateRam(shape.slices, shape.digit_bits)
        m.submodules.datapath = datapath = Datapath(shape.slices)
        for index in range(LANES):
            m.d.comb += datapath.words[index].eq(ram.words[index])
            m.d.comb += ram.new_words[index].eq(datapath.new_words[index])

        ready = Signal()  # low after reset, which starts a clear
        m.d.comb += [self.ready.eq(ready), self.busy.eq(~ready)]
        m.d.sync += self.done.eq(self.valid & ready)
        with m.If(ready):
            m.d.sync += ready.eq(~self.valid | self.runs("keccak.tell"))

        m.submodules.passes = passes = Passes(shape)
        m.submodules.window = window = Window(shape)
        starts = {name: self.valid & self.runs(f"keccak.{name}") for name in shape.busy_cycles}
        m.d.comb += [
            passes.idle.eq(ready),
            passes.start.eq(starts["clear"] | starts["permute"]),
            passes.clears.eq(self.runs("keccak.clear")),
            window.idle.eq(ready),
            window.operand.eq(self.sources[0]),
            window.seek.eq(starts["seek"]),
            window.absorb.eq(starts["absorb"]),
            window.slide.eq(starts["absorb"] | starts["squeeze"] | starts["squeeze3"]),
            window.by_three.eq(self.runs("keccak.squeeze3")),
            window.rewind.eq(passes.ending),
        ]
        with m.If(~ready & window.ending):
            m.d.sync += ready.eq(1)

        telling = registered(m, "telling", self.runs("keccak.tell"))
        three_bytes = registered(m, "three_bytes", window.by_three)
        squeezed = Cat(window.bytes[:24], Mux(three_bytes, 0, window.bytes[24:]))
        m.d.comb += self.results[0].eq(Mux(telling, window.position[-POSITION_BITS:], squeezed))

        # A place in the state counts digits: within a word, then words, then lanes.
        digits = shape.slices // shape.digit_bits
        place = data.StructLayout({"digit": range(digits), "word": range(shape.words), "lane": 5})
        fetched, wanted, position = map(place, (window.fetched, window.wanted, window.position))
        in_order = [x.word_select(at, shape.digit_bits) for x in ram.words for at in range(digits)]
        m.d.comb += [
            ram.read_word.eq(Mux(passes.running, passes.read_word, wanted.word)),
            ram.read_bank.eq(passes.read_bank),
            ram.rotating.eq(passes.mixing),
            ram.write_word.eq(Mux(passes.running, passes.write_word, position.word)),
            ram.write_bank.eq(passes.write_bank),
            window.arriving.eq(select(in_order, Cat(fetched.digit, fetched.lane))),
            datapath.mixing.eq(passes.mixing),
            datapath.passing.eq(passes.passing),
            datapath.theta.eq(passes.theta),
            datapath.constant.eq(passes.constant),
            datapath.digit.eq(window.leaving.replicate(digits)),
        ]
        for number, enable in enumerate(Cat(ram.enables)):
            is_here = Cat(position.digit, position.lane) == number
            m.d.comb += enable.eq(passes.writing | window.absorbing & is_here)
        return m
