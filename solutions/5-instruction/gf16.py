"""Lab 5: an instruction that multiplies eight elements of GF(16) by one, and adds eight more."""

from amaranth import Cat, Module, Mux, Value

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


def times_x(a: Value) -> Value:
    return Cat(a[3], a[0] ^ a[3], a[1], a[2])


class MultiplyAdd(PureUnit):
    def elaborate(self, platform: object) -> Module:
        m = Module()
        row, scalar, total = self.sources
        multiples = [scalar[:4]]  # all eight lanes share these, so they are reduced only once
        for _ in range(3):
            multiples.append(times_x(multiples[-1]))
        for lane in range(8):
            nibble = total.word_select(lane, 4)
            for bit, multiple in zip(row.word_select(lane, 4), multiples, strict=True):
                nibble ^= Mux(bit, multiple, 0)
            m.d.comb += self.results[0].word_select(lane, 4).eq(nibble)
        return m


extension = Extension("gf16", [madd], unit=MultiplyAdd)
