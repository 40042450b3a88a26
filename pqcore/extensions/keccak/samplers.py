"""The wide unit's rejection samplers, which turn three bytes of the state into coefficients mod q.

A sampler gives a word and the address to store it at. The address moves on only when a word is
complete, so the next store overwrites whatever was rejected.
"""

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pqcore.reference import MLDSA, MLKEM
from pqcore.units.logic import named, registered

MLKEM_BITS, MLDSA_BITS = MLKEM.q.bit_length(), MLDSA.q.bit_length()

# What the samplers remember. The low byte is free, so that a saved position can share the word.
TALLY = data.StructLayout(
    {
        "unused": 8,
        "count": 12,  # of the coefficients that were kept
        "spare": MLKEM_BITS,  # if that count is odd, the last of ML-KEM's, which waits for another
    }
)


class Samplers(wiring.Component):
    """All but `next_bits` are of an instruction's second cycle."""

    next_bits: Signal  # what `bits` will be, since the comparisons with q would make a result late
    # At most one of these four is high.
    samples12: Signal
    samples23: Signal
    exchanges: Signal
    clears: Signal
    bits: Signal  # from the state
    operand: Signal

    word: Signal  # zero unless one of the first three is high
    address: Signal

    def __init__(self) -> None:
        super().__init__(
            {
                **dict.fromkeys(("samples12", "samples23", "exchanges", "clears"), In(1)),
                "next_bits": In(24),
                "bits": In(24),
                "operand": In(32),
                "word": Out(32),
                "address": Out(32),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        tally = Signal(TALLY)
        count, is_odd = tally.count, tally.count[0]
        words = Mux(self.samples12, count[1:], count)
        m.d.comb += self.address.eq(self.operand + words.shift_left(2))

        fields = self.next_bits[:MLKEM_BITS], self.next_bits[MLKEM_BITS:]
        fits = registered(m, "fits", Cat(_is_below(x, MLKEM.q) for x in fields))
        fits23 = registered(m, "fits23", _is_below(self.next_bits[:MLDSA_BITS], MLDSA.q))

        with m.If(self.samples12):
            first, second = self.bits[:MLKEM_BITS], self.bits[MLKEM_BITS:]
            leading = named(m, "leading", Mux(fits[0], first, second))
            low, high = Mux(is_odd, tally.spare, leading), Mux(is_odd, leading, second)
            m.d.comb += self.word.eq(Cat(low, Const(0, 16 - MLKEM_BITS), high))
            m.d.sync += count.eq(count + Cat(fits.xor(), fits.all()))
            with m.If(~is_odd):
                m.d.sync += tally.spare.eq(leading)
            with m.Elif(fits[0]):
                m.d.sync += tally.spare.eq(second)
        with m.If(self.samples23):
            m.d.comb += self.word.eq(self.bits[:MLDSA_BITS])
            m.d.sync += count.eq(count + fits23)
        with m.If(self.exchanges):
            m.d.comb += self.word.eq(tally)
            given = data.View(TALLY, self.operand)
            m.d.sync += [count.eq(given.count), tally.spare.eq(given.spare)]
        with m.If(self.clears):
            m.d.sync += tally.eq(0)
        return m


def _is_below(x: Value, q: int) -> Value:
    """x < q in a few LUTs. Both moduli are some top bits, then a run of zeros, and then a 1."""
    zeros = ((q - 1) & -(q - 1)).bit_length() - 1
    top = x[zeros:]
    too_high = [n for n in range(1 << len(top)) if n >= q >> zeros]
    return ~top.matches(*too_high) | (top == q >> zeros) & ~x[:zeros].any()
