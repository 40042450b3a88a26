"""Turns random bits into two coefficients, by rejection or as centred binomial samples."""

from amaranth.hdl import Module, Mux, Value

from pqcore import PureUnit
from pqcore.primitives.mlkem.parameters import COEFFICIENT_BITS, Q
from pqcore.units.logic import from_table, named, registered

from .lanes import fields, packed

LARGEST_ETA = 3


def _raised_sample(word: Value, eta: int, lane: int) -> Value:
    """The sample plus LARGEST_ETA."""
    ones = [bits.bit_count() for bits in range(1 << eta)]
    return from_table(
        [LARGEST_ETA + x - y for y in ones for x in ones], fields(word, 2 * eta)[lane]
    )


class PackedSampling(PureUnit):
    LATENCY = 2

    def elaborate(self, platform: object) -> Module:
        m = Module()

        word, pointer = self.sources
        first, second = fields(word, COEFFICIENT_BITS)
        first_fits = registered(m, "first_fits", first < Q)
        second_fits = registered(m, "second_fits", second < Q)
        accepts = registered(m, "accepts", self.runs("lattice.accept12"))
        held = registered(m, "held", word)
        first, second = fields(held, COEFFICIENT_BITS)
        advanced = registered(m, "pointer", pointer) + (first_fits + second_fits).shift_left(1)
        compacted = packed(Mux(first_fits, first, second), second)

        residues = [(raised - LARGEST_ETA) % Q for raised in range(2 * LARGEST_ETA + 2)]
        samples = []
        for lane in range(2):
            wide, narrow = (_raised_sample(word, eta, lane) for eta in (3, 2))
            chosen = Mux(self.runs("lattice.binomial3"), wide, narrow)
            raised = registered(m, f"raised{lane}", chosen)
            samples.append(named(m, f"sample{lane}", from_table(residues, raised)))

        m.d.comb += [
            self.results[0].eq(Mux(accepts, advanced, packed(*samples))),
            self.results[1].eq(Mux(accepts, compacted, held[8:])),
        ]
        return m
