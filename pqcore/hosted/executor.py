"""Runs one instruction at a time on its unit, and holds the result until the host takes it."""

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pqcore.hosted.service import WAIT
from pqcore.isa.extension import MAX_PIPELINED_LATENCY
from pqcore.pipeline.decode import Decode
from pqcore.pipeline.patterns import is_one_of
from pqcore.pipeline.stages import Repertoire
from pqcore.pipeline.units import Units
from pqcore.units.coprocessor import ANYWHERE
from pqcore.units.logic import named, one_hot_mux


class Executor(wiring.Component):
    """An instruction can start in the cycle in which the host takes the result before it.

    Its own result shows in the next cycle, or when its unit gives it if that is later.
    """

    word: Signal
    operands: list[Signal]
    valid: Signal  # the instruction is committed. It holds until `starts`
    starts: Signal
    unit_is_ready: Signal
    is_illegal: Signal  # its unit refuses these operands; this counts while that unit is ready

    is_occupied: Signal  # from the cycle after `starts` until the result is taken
    result_valid: Signal
    result_ready: Signal
    result: Signal  # zero unless it is valid, since a unit may show secrets at other times

    def __init__(self, repertoire: Repertoire) -> None:
        self._repertoire = repertoire
        super().__init__(
            {
                "word": In(32),
                "operands": In(32).array(repertoire.source_count),
                "valid": In(1),
                "starts": Out(1),
                "unit_is_ready": Out(1),
                "is_illegal": Out(1),
                "is_occupied": Out(1),
                "result_valid": Out(1),
                "result_ready": In(1),
                "result": Out(32),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        extensions = self._repertoire.extensions
        m.submodules.decode = decode = Decode(self._repertoire)
        m.submodules.units = units = Units(self._repertoire, ANYWHERE)
        chosen = decode.decoded.unit

        is_taken = self.result_valid & self.result_ready
        waits_for_all = is_one_of(self.word, [WAIT]) & units.any_busy
        m.d.comb += [
            decode.fetched.word.eq(self.word),
            units.instruction.eq(decode.decoded),
            *(a.eq(b) for a, b in zip(units.operands, self.operands, strict=True)),
            units.advance.eq(1),
            units.starting.eq(self.valid & (~self.is_occupied | is_taken)),
            self.unit_is_ready.eq(~units.blocked & ~waits_for_all),
            self.is_illegal.eq(units.refuses),
            self.starts.eq(units.starting & self.unit_is_ready & ~units.refuses),
        ]

        # A stateful unit says when it is done, unless it is prompt. The others take a fixed time.
        running = Signal(len(extensions))  # one-hot, until its unit has answered
        edges_left = Signal(range(MAX_PIPELINED_LATENCY))
        signals_done = Cat(int(not (each.pipelined or each.is_prompt)) for each in extensions)
        answers = named(
            m,
            "answers",
            Mux((running & signals_done).any(), units.done, running.any() & (edges_left == 0)),
        )
        results = [lanes[0] for lanes in units.results]
        held, is_held = Signal(32), Signal()
        m.d.comb += [
            self.is_occupied.eq(running.any() | is_held),
            self.result_valid.eq(answers | is_held),
            self.result.eq(held | Mux(answers, one_hot_mux(zip(running, results, strict=True)), 0)),
        ]

        m.d.sync += [
            edges_left.eq(edges_left - 1),
            is_held.eq(self.result_valid & ~self.result_ready),
            held.eq(Mux(self.result_ready, 0, self.result)),
        ]
        with m.If(answers):
            m.d.sync += running.eq(0)
        for index, extension in enumerate(extensions):
            with m.If(self.starts & chosen[index]):
                if extension.latency == 1:
                    m.d.sync += [is_held.eq(1), held.eq(results[index])]
                else:
                    edges = extension.latency - 2 if extension.pipelined else 0
                    m.d.sync += [running.eq(1 << index), edges_left.eq(edges)]
        return m
