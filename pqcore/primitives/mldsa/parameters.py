"""What the generated primitives need of FIPS 204's table 1."""

from dataclasses import dataclass

from pqcore.reference import MLDSA

Q, N = MLDSA.q, MLDSA.n
T0_BITS, T1_BITS = 13, 10


@dataclass(frozen=True, kw_only=True)
class ParameterSet:
    name: str
    rows: int  # of the matrix A
    columns: int
    eta: int
    tau: int
    gamma1: int
    gamma2_divisor: int

    @property
    def beta(self) -> int:
        return self.tau * self.eta

    @property
    def gamma2(self) -> int:
        return (Q - 1) // self.gamma2_divisor

    @property
    def ct0_may_be_large(self) -> bool:
        return self.tau << (T0_BITS - 1) >= self.gamma2

    @property
    def w1_values(self) -> int:
        return self.gamma2_divisor // 2

    @property
    def eta_bits(self) -> int:
        return (2 * self.eta).bit_length()

    @property
    def z_bits(self) -> int:
        return self.gamma1.bit_length()

    @property
    def w1_bits(self) -> int:
        return (self.w1_values - 1).bit_length()


PARAMETER_SETS = (
    ParameterSet(name="44", rows=4, columns=4, eta=2, tau=39, gamma1=1 << 17, gamma2_divisor=88),
    ParameterSet(name="65", rows=6, columns=5, eta=4, tau=49, gamma1=1 << 19, gamma2_divisor=32),
    ParameterSet(name="87", rows=8, columns=7, eta=2, tau=60, gamma1=1 << 19, gamma2_divisor=32),
)
