"""The predictor: it sends fetch to the target of every `jal` and every backward branch.

A backward branch usually closes a loop. The rule has no memory, so a program's time never depends
on what ran before it.

A word arrives too late in its cycle to be added to its pc, so the predictor steers fetch a cycle
later, and what fetch has read meanwhile is dropped. The queue usually hides that lost cycle.
"""

from collections.abc import Sequence

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.isa.fields import IMM_B, IMM_J
from pqcore.isa.instruction import Instruction
from pqcore.isa.rv32i import Kind, kind_of
from pqcore.pipeline.bus import JUMP
from pqcore.pipeline.patterns import field_value, look_up
from pqcore.pipeline.stages import FETCHED
from pqcore.units.logic import registered


class Predictor(wiring.Component):
    fetched: list[data.View]
    accepted: Signal  # the queue takes them
    discard: Signal

    marked: list[data.View]  # `fetched` with `predicted` set, and nothing after such a word
    prediction: data.View

    def __init__(self, instructions: Sequence[Instruction]) -> None:
        self._instructions = instructions
        super().__init__(
            {
                "fetched": In(FETCHED).array(2),
                "accepted": In(1),
                "discard": In(1),
                "marked": Out(FETCHED).array(2),
                "prediction": Out(JUMP),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        jumps, offsets = Signal(2), []
        for index, (fetched, marked) in enumerate(zip(self.fetched, self.marked, strict=True)):
            word = fetched.word
            is_jal = self._is(word, Kind.JAL, among=self._instructions)
            is_branch = self._is(word, Kind.BRANCH, among=self._instructions)
            is_backward = field_value(word, IMM_B)[-1]
            m.d.comb += [marked.eq(fetched), marked.predicted.eq(is_jal | is_branch & is_backward)]
            m.d.sync += jumps[index].eq(self.accepted & marked.valid & marked.predicted)

            either = [x for x in self._instructions if kind_of(x) in (Kind.JAL, Kind.BRANCH)]
            has_long_offset = self._is(word, Kind.JAL, among=either)
            offset = Mux(has_long_offset, field_value(word, IMM_J), field_value(word, IMM_B))
            offsets.append(registered(m, f"offset{index}", offset))

        with m.If(self.discard):
            m.d.sync += jumps.eq(0)

        first, second = self.marked
        m.d.comb += second.valid.eq(self.fetched[1].valid & ~first.predicted)

        pcs = [registered(m, f"pc{n}", each.pc) for n, each in enumerate(self.fetched)]
        m.d.comb += [
            self.prediction.taken.eq(jumps.any()),
            self.prediction.target.eq(Mux(jumps[0], *pcs) + Mux(jumps[0], *offsets)),
        ]
        return m

    def _is(self, word: Value, kind: Kind, *, among: Sequence[Instruction]) -> Value:
        """Other words give either answer. An illegal word traps, wherever fetch has gone."""
        return look_up(word, {each.pattern: int(kind_of(each) is kind) for each in among})
