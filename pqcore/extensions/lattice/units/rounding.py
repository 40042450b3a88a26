"""ML-DSA's HighBits and Power2Round, on sources cut to 23 bits. Latency 3."""

from amaranth.hdl import Cat, Module, Mux, Value

from pqcore import PureUnit
from pqcore.primitives.mldsa.parameters import T0_BITS
from pqcore.reference import MLDSA
from pqcore.units.logic import named, registered

Q = MLDSA.q
BITS = Q.bit_length()
GAMMA2_DIVISORS = (88, 32)  # gamma2 = (q - 1) / divisor

# 2^9 divides both values of 2 gamma2. A 25-bit reciprocal then divides exactly, in one DSP block.
EVEN_BITS, RECIPROCAL_BITS = 9, 25


class RoundingUnit(PureUnit):
    def elaborate(self, platform: object) -> Module:
        m = Module()
        rounds, fine = (
            _history(m, name, self.runs(f"lattice.{name}"))
            for name in ("power2round", f"highbits{GAMMA2_DIVISORS[0]}")
        )
        gamma2 = [(Q - 1) // divisor for divisor in GAMMA2_DIVISORS]

        # The two share their first addition.
        addend = Mux(rounds[0], self.sources[1][:BITS], Mux(fine[0], *(g - 1 for g in gamma2)))
        total = registered(m, "total", self.sources[0][:BITS] + addend)

        # HighBits(r) is (r + gamma2 - 1) / (2 gamma2), except that the largest quotient becomes 0.
        reciprocals = (-(-(1 << (RECIPROCAL_BITS + EVEN_BITS)) // (2 * g)) for g in gamma2)
        product = total[EVEN_BITS:] * Mux(fine[1], *reciprocals)
        quotient = registered(m, "product", product)[RECIPROCAL_BITS:][:6]
        wraps = quotient == Mux(fine[2], *(divisor // 2 for divisor in GAMMA2_DIVISORS))

        # With u = t + 2^12 - 1, t1 is the top of u, and 2^12 - t0 is the rest, inverted.
        less_q = named(m, "less_q", total - Q)
        t = registered(m, "t", Mux(less_q[-1], total, less_q)[:BITS])
        u = named(m, "u", t + ((1 << (T0_BITS - 1)) - 1))

        m.d.comb += [
            self.results[0].eq(Mux(rounds[2], u[T0_BITS:], Mux(wraps, 0, quotient))),
            self.results[1].eq(~u[:T0_BITS]),
        ]
        return m


def _history(m: Module, name: str, flag: Value) -> Value:
    """Bit n is what `flag` was n cycles ago."""
    second = registered(m, f"{name}_1", flag)
    return Cat(flag, second, registered(m, f"{name}_2", second))
