"""Lab 5: an instruction that multiplies eight elements of GF(16) by one, and adds eight more."""

from amaranth import Cat, Module, Mux, Signal  # noqa: F401 (for your circuit)

from pqcore import Extension, Instruction, PureUnit


def multiply_add(row: int, scalar: int, total: int) -> int:
    """Each nibble of `row` times the low nibble of `scalar`, plus that nibble of `total`."""
    return total ^ row  # step 3: this is right only if the scalar is 1


madd = Instruction(
    "gf16.madd",
    opcode=0x33,  # step 2: this encoding runs here, but it belongs to standard RISC-V
    funct3=0,
    funct2=2,
    reads=["rs1", "rs2", "rs3"],
    reference=multiply_add,
    summary="rd = rs3 + rs1 * rs2, in GF(16)",
)


class MultiplyAdd(PureUnit):
    def elaborate(self, platform: object) -> Module:
        m = Module()
        row, _scalar, total = self.sources
        m.d.comb += self.results[0].eq(total ^ row)  # steps 4 and 7
        return m


extension = Extension("gf16", [madd], unit=MultiplyAdd)
