"""Lab 5: an instruction that multiplies eight elements of GF(16) by one, and adds eight more."""

from amaranth import Cat, Const, Module, Mux, Signal, Value

from pqcore import Extension, Instruction, PureUnit


def multiply_add(row: int, scalar: int, total: int) -> int:
    """Each nibble of `row` times the low nibble of `scalar`, plus that nibble of `total`."""
    for shift in range(0, 32, 4):
        product = 0
        for bit in range(4):
            product ^= (row >> shift & 15) * (scalar & 1 << bit)
        for bit in (2, 1, 0):
            product ^= (0b10011 << bit) * (product >> 4 + bit & 1)
        total ^= product << shift
    return total


madd = Instruction(
    "gf16.madd",
    opcode=0x7B,  # custom-3
    funct3=0,
    funct2=0,
    reads=["rs1", "rs2", "rs3"],
    reference=multiply_add,
    summary="rd = rs3 + rs1 * rs2, in GF(16)",
)


def product_of(m: Module, a: Value, b: Value) -> Value:
    """By Horner's rule. Each Mux chooses between whole values, which maps to the fewest LUTs."""
    product = Const(0, 4)
    for bit in (3, 2, 1, 0):
        shifted, added = Signal(4), Signal(4)
        m.d.comb += shifted.eq(Mux(product[3], product << 1 ^ 0b10011, product << 1)[:4])
        m.d.comb += added.eq(Mux(b[bit], shifted ^ a, shifted))
        product = added
    return product


class MultiplyAdd(PureUnit):
    def elaborate(self, platform: object) -> Module:
        m = Module()
        row, scalar, total = self.sources
        products = [product_of(m, row.word_select(lane, 4), scalar[:4]) for lane in range(8)]
        m.d.comb += self.results[0].eq(total ^ Cat(products))
        return m


extension = Extension("gf16", [madd], unit=MultiplyAdd)
