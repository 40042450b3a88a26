"""PicoRV32's coprocessor interface. The host shows an instruction until it gets an answer."""

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pqcore.hosted.executor import Executor
from pqcore.isa.fields import WORD_MASK, Pattern
from pqcore.pipeline.patterns import is_one_of, matches_any
from pqcore.pipeline.stages import Repertoire
from pqcore.units.logic import named

# PicoRV32's own instructions for interrupts, by funct7 at opcode 0x0B. It ignores their funct3.
HOST_INSTRUCTIONS = {
    name: Pattern(0xFE00_007F, funct7 << 25 | 0x0B)
    for funct7, name in enumerate(("getq", "setq", "retirq", "maskirq", "waitirq", "timer"))
}


class Pcpi(wiring.Component):
    """For a word that it does not answer, every output is zero, to be ORed with another unit's."""

    pcpi_valid: Signal
    pcpi_insn: Signal
    pcpi_rs1: Signal
    pcpi_rs2: Signal
    pcpi_wr: Signal
    pcpi_rd: Signal
    pcpi_wait: Signal
    pcpi_ready: Signal

    def __init__(self, repertoire: Repertoire) -> None:
        self._repertoire = repertoire
        super().__init__(
            {
                "pcpi_valid": In(1),
                "pcpi_insn": In(32),
                "pcpi_rs1": In(32),
                "pcpi_rs2": In(32),
                "pcpi_wr": Out(1),
                "pcpi_rd": Out(32),
                "pcpi_wait": Out(1),
                "pcpi_ready": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.executor = executor = Executor(self._repertoire)
        records = self._repertoire.instructions
        # Between instructions PicoRV32 shows X, which a four-state simulator would keep in a unit.
        word = named(m, "word", Mux(self.pcpi_valid, self.pcpi_insn, 0))
        is_ours = named(m, "is_ours", is_one_of(word, records))
        for port, operand in zip(executor.operands, (self.pcpi_rs1, self.pcpi_rs2), strict=False):
            m.d.comb += port.eq(Mux(is_ours, operand, 0))

        # With neither `wait` nor `ready`, the host soon raises an illegal-instruction trap.
        is_refused = ~executor.is_occupied & executor.unit_is_ready & executor.is_illegal
        writes = is_one_of(word, [each for each in records if each.writes])
        m.d.comb += [
            executor.word.eq(word),
            executor.valid.eq(is_ours & ~executor.is_occupied),
            executor.result_ready.eq(1),
            self.pcpi_wait.eq(is_ours & ~is_refused),
            self.pcpi_ready.eq(executor.result_valid),
            self.pcpi_wr.eq(executor.result_valid & writes),
            self.pcpi_rd.eq(Mux(writes, executor.result, 0)),
        ]

        # The library runs maskirq. A host without ENABLE_IRQ passes that on, and has all masked.
        with m.If(matches_any(word, [HOST_INSTRUCTIONS["maskirq"]])):
            m.d.comb += [self.pcpi_ready.eq(1), self.pcpi_wr.eq(1), self.pcpi_rd.eq(WORD_MASK)]
        return m
