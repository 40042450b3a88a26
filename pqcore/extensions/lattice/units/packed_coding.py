"""Compresses two coefficients into adjacent fields, and the reverse, for every width.

Both directions go through a 12-bit fraction of q, of which a field is the top bits. So the widths
share their multipliers, and differ only in wiring and in where they round.

    add, or align the fields -> multiply -> round -> choose the fields
"""

from amaranth.hdl import Cat, Const, Module, Mux, Value

from pqcore import PureUnit
from pqcore.primitives.mlkem.parameters import COEFFICIENT_BITS as BITS
from pqcore.primitives.mlkem.parameters import COMPRESSED_WIDTHS as WIDTHS
from pqcore.primitives.mlkem.parameters import Q
from pqcore.units.logic import delayed, one_hot_mux

from .lanes import fields, lanes, packed

# x * RECIPROCAL >> SHIFT is floor(2^12 x / q): for a 13-bit x, it errs upwards by less than 1 / q.
SHIFT = 2 * BITS + 1
RECIPROCAL = -(-(1 << BITS + SHIFT) // Q)


class PackedCoding(PureUnit):
    LATENCY = 4

    def elaborate(self, platform: object) -> Module:
        m = Module()

        def after(cycles: int, name: str, value: Value) -> Value:
            return delayed(m, name, value, cycles)

        word, addend = self.sources
        compresses = after(2, "compresses", Cat(self.runs(f"lattice.compress{d}") for d in WIDTHS))
        encodes, decodes = self.runs("lattice.encode12"), self.runs("lattice.decode12")
        half_of_last_bit = one_hot_mux(
            (compresses[n], Const(1 << BITS - 1 - d)) for n, d in enumerate(WIDTHS)
        )

        fractions, coefficients = [], []
        for lane in range(2):
            total = after(1, f"sum{lane}", lanes(word)[lane] + lanes(addend)[lane])
            fraction = after(1, f"fraction{lane}", (total * RECIPROCAL)[SHIFT:][:BITS])
            fractions.append(after(1, f"rounded{lane}", (fraction + half_of_last_bit)[:BITS]))

            aligned = one_hot_mux(
                (self.runs(f"lattice.decompress{d}"), fields(word, d)[lane].shift_left(BITS - d))
                for d in WIDTHS
            )
            product = after(1, f"product{lane}", after(1, f"aligned{lane}", aligned) * Q)
            coefficients.append(
                after(1, f"coefficient{lane}", (product[BITS:] + product[BITS - 1])[:BITS])
            )

        # Each path gives zero unless it is chosen.
        moved = Mux(encodes, Cat(lanes(word)), 0) | Mux(decodes, packed(*fields(word, BITS)), 0)
        chosen = after(1, "chosen", compresses)
        compressed = one_hot_mux(
            (chosen[n], Cat(each[-d:] for each in fractions)) for n, d in enumerate(WIDTHS)
        )
        m.d.comb += self.results[0].eq(
            after(3, "moved", moved) | compressed | packed(*coefficients)
        )
        return m
