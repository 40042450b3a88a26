"""The NTT coprocessor: takes the instructions, and joins the parts by a pipeline of beats.

sequencer -> memory port or storage -> two butterflies -> storage or memory port
"""

from typing import ClassVar

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data

from pqcore import Coprocessor
from pqcore.units.logic import named, registered

from . import schedule
from .buffers import SETTLE, Buffers
from .datapath import Datapath
from .modes import INDEX_BITS, MODE
from .sequencer import Sequencer
from .storage import Storage, TwiddleRom

_TWO_LUTS = 16  # the inputs that two levels of LUTs can gather


def _delayed(m: Module, name: str, value: Value, cycles: int) -> Value:
    for cycle in range(cycles):
        later = Signal(len(value), name=f"{name}{cycle + 1}")
        m.d.sync += later.eq(value)
        value = later
    return value


class NttCoprocessor(Coprocessor):
    butterfly_latency: ClassVar[int]

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.buffers = buffers = Buffers(self.reach)
        m.submodules.sequencer = sequencer = Sequencer()
        m.submodules.storage = storage = Storage()
        m.submodules.twiddles = twiddles = TwiddleRom()
        m.submodules.datapath = datapath = Datapath(self.butterfly_latency)

        beats = [sequencer.beat]  # by stage
        for stage in range(1, schedule.write_stage(self.butterfly_latency) + 1):
            beats.append(Signal(schedule.BEAT, name=f"beat{stage}"))
            m.d.sync += beats[stage].eq(beats[stage - 1])
        loading, writing = beats[schedule.ADDRESS], beats[-1]

        mode = self._control(m, buffers, sequencer, polynomial_ends=writing.last)
        m.d.comb += [part.mode.eq(mode) for part in (buffers, sequencer, twiddles, datapath)]
        m.d.comb += [
            storage.read.eq(beats[schedule.READ]),
            twiddles.read.eq(beats[schedule.READ]),
            datapath.select.eq(beats[schedule.SELECT]),
            datapath.read_rows.eq(storage.read_rows),
            datapath.twiddle.eq(twiddles.twiddle),
            datapath.write.eq(writing),
            storage.write.eq(writing),
            storage.write_rows.eq(datapath.write_rows),
            # A polynomial starts once the one before is stored, so these never both need the port.
            buffers.beat.eq(Mux(writing.stores, writing, loading)),
        ]
        m.d.sync += [
            self.memory.request.eq(loading.loads | writing.stores),
            self.memory.write.eq(writing.stores),
            self.memory.address.eq(buffers.address),
            self.memory.write_data.eq(datapath.stored_word),
            datapath.loaded_word.eq(self.memory.read_data),
        ]
        return m

    def _control(
        self, m: Module, buffers: Buffers, sequencer: Sequencer, *, polynomial_ends: Value
    ) -> data.View:
        """Runs the sequencer once for each polynomial. Gives the mode, which holds meanwhile."""
        length, mode_number = self.sources
        taken = named(m, "taken", self.valid & self.ready)
        m.d.comb += [
            self.illegal.eq(self._is_bad_start(buffers.room)),
            buffers.set.eq(taken & self.runs("ntt.addr")),
            buffers.source.eq(self.sources[0]),
            buffers.destination.eq(self.sources[1]),
        ]

        mode = Signal(MODE, reset_less=True)
        polynomials = Signal(len(buffers.room), reset_less=True)
        following = named(m, "following", (buffers.polynomial + 1)[: len(polynomials)])
        is_final = registered(m, "is_final", following == polynomials)
        with m.If(self.ready):
            # Loading in every idle cycle keeps the late `valid` away from these registers.
            m.d.sync += [
                mode.eq(mode_number[: MODE.size]),
                polynomials.eq(length[INDEX_BITS:]),
                buffers.polynomial.eq(0),
            ]
        with m.Elif(polynomial_ends):
            m.d.sync += buffers.polynomial.eq(following)
        m.d.comb += sequencer.start.eq(
            (taken & self.runs("ntt.start")) | (polynomial_ends & ~is_final)
        )

        settled = _delayed(m, "set", buffers.set, SETTLE)
        finished = _delayed(m, "finished", polynomial_ends & is_final, schedule.WIND_DOWN)
        busy = taken | (self.busy & ~settled & ~finished)
        m.d.sync += [self.done.eq(taken), self.busy.eq(busy), self.ready.eq(~busy)]
        return mode

    def _is_bad_start(self, room: Value) -> Value:
        """The sources come late, so this is two LUTs and the borrow of one short subtraction.

        Any fault makes what is asked for larger than the room, and `ntt.addr` has room for all.
        """
        length, mode_number = self.sources
        polynomials = length[INDEX_BITS:][: len(room)]
        stray = Cat(mode_number[MODE.size :], length[:INDEX_BITS], length[INDEX_BITS + len(room) :])
        groups = (stray[at : at + _TWO_LUTS] for at in range(0, len(stray), _TWO_LUTS))
        faults = Cat(polynomials == 0, *(group.any() for group in groups))

        fitting = Mux(MODE(mode_number[: MODE.size]).mldsa, room[1:], room)
        allowed = Cat(fitting, Const(0, len(faults)), self.runs("ntt.addr"))
        return (allowed - Cat(polynomials, faults))[-1]
