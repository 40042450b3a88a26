"""The least instruction that gives a core a third read port."""

from amaranth import Module

from pqcore import Extension, Instruction, PureUnit


class Unit(PureUnit):
    def elaborate(self, platform: object) -> Module:
        m = Module()
        a, b, z = self.sources
        m.d.comb += self.results[0].eq(a ^ b ^ z)
        return m


record = Instruction(
    "three_reads",
    opcode=0x7B,
    funct3=0,
    funct7=0,
    reads=["rs1", "rs2", "rd"],
    reference=lambda a, b, z: a ^ b ^ z,
)
extension = Extension("three_reads", [record], unit=Unit)
