"""The register file as a chip has it: 31 words of flip-flops, and a multiplexer for each read port.

A flip-flop can take its value from any write port, so this file needs only one bank. It keeps the
timing of the file in regfile.py, so a program takes the same cycles with either.
"""

from amaranth.hdl import Module, Signal

from pqcore.pipeline.regfile import RegisterFile
from pqcore.units.logic import one_hot_mux, registered


class FlipFlopFile(RegisterFile):
    @staticmethod
    def banks_for(write_ports: int) -> int:
        return 1

    def elaborate(self, platform: object) -> Module:
        m = Module()
        registers = {n: Signal(32, name=f"x{n}", reset_less=True) for n in range(1, 32)}

        for number, register in registers.items():
            for result in self.writes:
                with m.If(result.register.used & (result.register.number == number)):
                    m.d.sync += register.eq(result.value)

        for index, port in enumerate(self.reads):
            # Delaying the number takes 5 flip-flops, where delaying the word would take 32.
            wanted = port.number if self._at_once else registered(m, f"number{index}", port.number)
            m.d.comb += [
                port.words[0].eq(one_hot_mux((wanted == n, x) for n, x in registers.items())),
                port.bank.eq(1),
            ]
        return m
