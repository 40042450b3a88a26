"""What ML-KEM's instructions mean. A word has two 12-bit coefficients, one in each half."""

from pqcore.primitives.mlkem.parameters import COEFFICIENT_BITS, LANE_BITS, Q, packed
from pqcore.reference.modular import Modulus

_MOD = Modulus(Q, LANE_BITS)


def lanes(word: int) -> tuple[int, int]:
    return _MOD.cut(word), _MOD.cut(word >> LANE_BITS)


def halves(word: int) -> tuple[int, int]:
    """The lanes with their signs, which the arithmetic instructions heed."""
    return fields(word, LANE_BITS)


def fields(word: int, width: int) -> tuple[int, int]:
    """Its two lowest."""
    return word % (1 << width), (word >> width) % (1 << width)


def mul(a: int, b: int) -> int:
    return packed(*map(_MOD.mul, halves(a), halves(b)))


def ct(a: int, b: int, z: int) -> tuple[int, int]:
    low, high = map(_MOD.ct, halves(a), halves(b), halves(z))
    return packed(low[0], high[0]), packed(low[1], high[1])


def gs(a: int, b: int, z: int) -> tuple[int, int]:
    low, high = map(_MOD.gs, halves(a), halves(b), halves(z))
    return packed(low[0], high[0]), packed(low[1], high[1])


def cross(total: int, f: int, g: int) -> int:
    return ct(total, f, packed(*halves(g)[::-1]))[0]


def fold(a: int, b: int, z: int) -> int:
    (a0, a1), (b0, b1) = halves(a), halves(b)
    return ct(packed(a0, b0), packed(a1, b1), z)[0]


def compress(width: int, a: int, b: int) -> int:
    """FIPS 203's Compress of the two sums."""
    low, high = (
        (((x + y) << width + 1) + Q) // (2 * Q) % (1 << width)
        for x, y in zip(lanes(a), lanes(b), strict=True)
    )
    return low | high << width


def decompress(width: int, word: int) -> int:
    return packed(*((2 * Q * y + (1 << width)) >> width + 1 for y in fields(word, width)))


def encode(a: int) -> int:
    low, high = lanes(a)
    return low | high << COEFFICIENT_BITS


def decode(word: int) -> int:
    return packed(*fields(word, COEFFICIENT_BITS))


def binomial(eta: int, word: int) -> int:
    """Two coefficients of FIPS 203's SamplePolyCBD, from the low 4 eta bits."""
    draws = (fields(bits, eta) for bits in fields(word, 2 * eta))
    return packed(*((x.bit_count() - y.bit_count()) % Q for x, y in draws))


def accept(word: int, pointer: int) -> tuple[int, int]:
    """A step of SampleNTT: the pointer past the candidates below q, and a word that starts so."""
    first, second = fields(word, COEFFICIENT_BITS)
    accepted = (first < Q) + (second < Q)
    return pointer + 2 * accepted, packed(first if first < Q else second, second)
