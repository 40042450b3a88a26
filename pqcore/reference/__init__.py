"""Plain-Python number-theoretic transforms, to check hardware and firmware against.

Polynomials are lists of integers. Results are in [0, q) and in the order of FIPS 203 and 204.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pqcore.errors import PqcoreError

__all__ = ["MLDSA", "MLKEM", "Ring"]


def _bit_reverse(value: int, width: int) -> int:
    return int(f"{value:0{width}b}"[::-1], 2)


def _least_root(q: int, n: int) -> int:
    order = 2 * n if (q - 1) % (2 * n) == 0 else n
    # Mod a prime, half of all numbers give a root of that order, and its odd powers are the rest.
    candidates = (pow(base, (q - 1) // order, q) for base in range(2, 1000))
    root = next((each for each in candidates if pow(each, order // 2, q) == q - 1), None)
    if root is None:
        raise PqcoreError(
            f"there is no root of unity of order {2 * n} or {n} mod {q}. Choose a prime q for "
            f"which {n} divides q - 1."
        )
    return min(pow(root, power, q) for power in range(1, order, 2))


@dataclass(frozen=True, kw_only=True)
class Ring:
    """Polynomials mod q and mod X^n + 1.

    The order of `root` sets how far the NTT splits them: with 2n, into single coefficients; with
    n, as in ML-KEM, one layer short of that, into pairs. If it is not given, the least root of
    order 2n is found, or failing that of order n.
    """

    q: int
    n: int
    root: int = 0

    def __post_init__(self) -> None:
        for name, value in (("q", self.q), ("n", self.n), ("root", self.root)):
            if not isinstance(value, int):
                raise PqcoreError(f"{name} must be a whole number, not {value!r}.")
        if self.n < 4 or self.n.bit_count() != 1:
            raise PqcoreError(f"n must be a power of two, 4 or more, not {self.n}.")
        if self.q < 3 or self.q % 2 == 0:
            raise PqcoreError(f"q must be an odd prime, not {self.q}.")
        if self.root == 0:
            object.__setattr__(self, "root", _least_root(self.q, self.n))
        if self.q - 1 not in (pow(self.root, self.n, self.q), pow(self.root, self.n // 2, self.q)):
            raise PqcoreError(
                f"{self.root} is not a root of unity of order {2 * self.n} or {self.n} "
                f"mod {self.q}."
            )

    @cached_property
    def layers(self) -> int:
        complete = pow(self.root, self.n, self.q) == self.q - 1
        return self.n.bit_length() - (1 if complete else 2)

    @cached_property
    def twiddles(self) -> tuple[int, ...]:
        """Block b of layer l, both counted from 0, uses entry 2^l + b."""
        exponents = (_bit_reverse(index, self.layers) for index in range(1 << self.layers))
        return tuple(pow(self.root, exponent, self.q) for exponent in exponents)

    def butterflies(self, layer: int) -> Iterator[tuple[int, int, int]]:
        """The two coefficient indices and the twiddle of each butterfly in a forward layer."""
        distance = self.n >> (layer + 1)
        for block in range(1 << layer):
            for low in range(2 * distance * block, 2 * distance * block + distance):
                yield low, low + distance, self.twiddles[(1 << layer) + block]

    def ntt(self, f: Sequence[int], *, layers: int | None = None) -> list[int]:
        """The forward transform, or only its first `layers` layers."""
        f = self._reduced(f)
        for layer in range(self.layers)[:layers]:
            for low, high, twiddle in self.butterflies(layer):
                product = f[high] * twiddle
                f[low], f[high] = (f[low] + product) % self.q, (f[low] - product) % self.q
        return f

    def intt(self, f: Sequence[int]) -> list[int]:
        """The inverse transform, fully scaled."""
        f = self._reduced(f)
        for layer in reversed(range(self.layers)):
            for low, high, twiddle in self.butterflies(layer):
                difference = (f[low] - f[high]) * pow(twiddle, -1, self.q)
                f[low], f[high] = (f[low] + f[high]) % self.q, difference % self.q
        scale = pow(2, -self.layers, self.q)
        return [value * scale % self.q for value in f]

    def multiply(self, f: Sequence[int], g: Sequence[int]) -> list[int]:
        """The product of two transforms: pointwise, or pair by pair mod X^2 - gamma."""
        f, g = self._reduced(f), self._reduced(g)
        if 1 << self.layers == self.n:
            return [a * b % self.q for a, b in zip(f, g, strict=True)]
        product = []
        for pair, gamma in enumerate(self.gammas):
            (a0, a1), (b0, b1) = f[2 * pair : 2 * pair + 2], g[2 * pair : 2 * pair + 2]
            product += [(a0 * b0 + a1 * b1 * gamma) % self.q, (a0 * b1 + a1 * b0) % self.q]
        return product

    @cached_property
    def gammas(self) -> tuple[int, ...]:
        """The constant of each factor that the NTT splits X^n + 1 into."""
        last_layer = self.twiddles[1 << (self.layers - 1) :]
        return tuple(sign * twiddle % self.q for twiddle in last_layer for sign in (1, -1))

    def _reduced(self, f: Sequence[int]) -> list[int]:
        if len(f) != self.n:
            raise PqcoreError(f"a polynomial has {self.n} coefficients, not {len(f)}.")
        return [value % self.q for value in f]


MLKEM = Ring(q=3329, n=256, root=17)
MLDSA = Ring(q=8380417, n=256, root=1753)
