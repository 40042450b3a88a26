"""One instruction: the number of bits in which two words differ."""

from amaranth import Module

from pqcore import Extension, Instruction, PureUnit


class Hamming(PureUnit):
    def elaborate(self, platform: object) -> Module:
        m = Module()
        a, b = self.sources
        m.d.comb += self.results[0].eq(sum(a ^ b))
        return m


hamming = Instruction(
    "hamming", opcode=0x7B, funct3=0, funct7=2, reference=lambda a, b: (a ^ b).bit_count()
)
extension = Extension("hamming", [hamming], unit=Hamming)
