"""The two butterflies, with what picks their operands and finishes their results."""

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore import Butterfly
from pqcore.reference import MLDSA, MLKEM
from pqcore.units.logic import named, registered
from pqcore.units.modular import signed_operand

from .modes import LANES, MODE, ROWS, WIDTH
from .schedule import BEAT

_HALF_WORD = 16


def _canonical(word: Value, q: int) -> Value:
    """Adds q to a negative coefficient, and takes it from a large one. Below -q, it gives zero."""
    value = signed_operand(word, q.bit_length())
    moved = value + Mux(value[-1], q, -q)
    return Mux(moved[-1], Mux(value[-1], 0, value), moved)[: q.bit_length()]


class Datapath(wiring.Component):
    """`select` and the inputs belong to one beat; `write` and the outputs to an earlier one."""

    mode: data.View
    select: data.View
    loaded_word: Signal
    read_rows: data.View
    twiddle: Signal
    write: data.View
    write_rows: data.View
    stored_word: Signal

    def __init__(self, latency: int) -> None:
        self._latency = latency
        super().__init__(
            {
                "mode": In(MODE),
                "select": In(BEAT),
                "loaded_word": In(32),
                "read_rows": In(ROWS),
                "twiddle": In(WIDTH),
                "write": In(BEAT),
                "write_rows": Out(ROWS),
                "stored_word": Out(32),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        operands = self._select_operands(m)
        twiddle = registered(m, "z", self.twiddle)
        results = Signal(ROWS)
        for lane in range(LANES):
            m.submodules[f"butterfly{lane}"] = butterfly = Butterfly(
                moduli=(MLKEM.q, MLDSA.q), latency=self._latency
            )
            m.d.comb += [
                butterfly.op.eq(Mux(self.mode.inverse, Butterfly.Op.GS, Butterfly.Op.CT)),
                butterfly.modulus.eq(self.mode.mldsa),
                butterfly.a.eq(operands.low[lane]),
                butterfly.b.eq(operands.high[lane]),
                butterfly.z.eq(twiddle),
            ]
            a = registered(m, f"a{lane}", butterfly.a_out)
            b = registered(m, f"b{lane}", butterfly.b_out)
            m.d.comb += [
                results.low[lane].eq(Mux(self.mode.inverse, self._halved(a), a)),
                results.high[lane].eq(b),
            ]
        self._deliver(m, results)
        return m

    def _select_operands(self, m: Module) -> data.View:
        """Loads fill the operands word by word, so only a step's last beat has them all."""
        beat, rows, mldsa = self.select, self.read_rows, self.mode.mldsa
        operands = Signal(ROWS, reset_less=True)
        whole = named(m, "whole", _canonical(self.loaded_word, MLDSA.q))
        with m.If(beat.loads):
            for lane in range(LANES):
                half = _canonical(self.loaded_word.word_select(lane, _HALF_WORD), MLKEM.q)
                loaded = named(m, f"loaded{lane}", Mux(mldsa, whole, half))
                with m.If(~mldsa | (beat.low[0] == lane)):
                    with m.If(beat.moves_high):
                        m.d.sync += operands.high[lane].eq(loaded)
                    with m.Else():
                        m.d.sync += operands.low[lane].eq(loaded)
        with m.Else():
            m.d.sync += operands.eq(rows)
            with m.If(beat.within_row):
                m.d.sync += operands.high[0].eq(rows.low[1])
        return operands

    def _halved(self, value: Value) -> Value:
        one_half = Mux(self.mode.mldsa, pow(2, -1, MLDSA.q), pow(2, -1, MLKEM.q))
        return (value[1:] + Mux(value[0], one_half, 0))[:WIDTH]

    def _deliver(self, m: Module, results: data.View) -> None:
        beat = self.write
        m.d.comb += self.write_rows.eq(results)
        with m.If(beat.within_row):
            m.d.comb += self.write_rows.low[1].eq(results.high[0])

        even, odd = (
            named(m, f"stored{lane}", Mux(beat.moves_high, results.high[lane], results.low[lane]))
            for lane in range(LANES)
        )
        packed = Cat(even[:_HALF_WORD], odd[: MLKEM.q.bit_length()])
        m.d.comb += self.stored_word.eq(Mux(self.mode.mldsa, Mux(beat.low[0], odd, even), packed))
