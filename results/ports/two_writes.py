"""The least instruction that has a butterfly's three read ports and two write ports."""

from amaranth import Module

from pqcore import Extension, Instruction, PureUnit


class Unit(PureUnit):
    def elaborate(self, platform: object) -> Module:
        m = Module()
        a, b, z = self.sources
        m.d.comb += [self.results[0].eq(a ^ z), self.results[1].eq(b ^ z)]
        return m


record = Instruction(
    "two_writes",
    opcode=0x7B,
    funct3=0,
    funct7=0,
    reads=["rs1", "rs2", "rd"],
    writes=["rs1", "rs2"],
    reference=lambda a, b, z: (a ^ z, b ^ z),
)
extension = Extension("two_writes", [record], unit=Unit)
