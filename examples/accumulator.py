"""A stateful extension: a 64-bit sum of products that lives in the unit."""

from dataclasses import dataclass

from amaranth import Module, Mux, Signal

from pqcore import Extension, Instruction, StatefulUnit


class Accumulator(StatefulUnit):
    def elaborate(self, platform: object) -> Module:
        m = Module()
        a, b = self.sources
        total, product = Signal(64), Signal(32)

        # acc.add answers at once and finishes in the background, so acc.take may have to wait.
        m.d.comb += [
            self.ready.eq(~(self.runs("acc.take") & self.busy)),
            self.illegal.eq(self.runs("acc.take") & (a > 1)),
        ]
        taken = self.valid & self.ready
        m.d.sync += [self.done.eq(taken), self.busy.eq(taken & self.runs("acc.add"))]

        m.d.sync += product.eq(a[:16] * b[:16])
        with m.If(self.busy):
            m.d.sync += total.eq(total + product)
        with m.If(taken & self.runs("acc.take")):
            m.d.sync += self.results[0].eq(Mux(a[0], total[32:], total[:32]))
            m.d.sync += total.word_select(a[0], 32).eq(0)
        return m


@dataclass
class State:
    total: int = 0


def add(state: State, a: int, b: int) -> None:
    state.total = (state.total + a % 2**16 * (b % 2**16)) % 2**64


def take(state: State, half: int) -> int:
    word = (state.total >> 32 * half) % 2**32
    state.total -= word << 32 * half
    return word


extension = Extension(
    "accumulator",
    [
        Instruction(
            "acc.add",
            opcode=0x7B,
            funct3=0,
            funct7=3,
            writes=[],
            reference=add,
            summary="adds the product of the low halves of rs1 and rs2 to the sum",
        ),
        Instruction(
            "acc.take",
            opcode=0x7B,
            funct3=1,
            funct7=3,
            reads=["rs1"],
            reference=take,
            legal=lambda state, half: half < 2,
            summary="rd = word rs1 (0 or 1) of the sum, which is then cleared",
        ),
    ],
    unit=Accumulator,
    state=State,
)
