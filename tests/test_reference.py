import random

import pytest
from dilithium_py.polynomials.polynomials import PolynomialRing as DilithiumRing
from kyber_py.polynomials.polynomials import PolynomialRing as KyberRing

from pqcore import PqcoreError
from pqcore.reference import MLDSA, MLKEM, Ring


@pytest.mark.parametrize(("ring", "oracle"), [(MLKEM, KyberRing()), (MLDSA, DilithiumRing())])
def test_agrees_with_the_oracles(ring, oracle):
    rng = random.Random(0)
    f, g = (rng.choices(range(ring.q), k=256) for _ in range(2))
    product = oracle(list(f)).to_ntt() * oracle(list(g)).to_ntt()
    assert ring.multiply(ring.ntt(f), ring.ntt(g)) == [c % ring.q for c in product.coeffs]
    assert ring.intt(product.coeffs) == [c % ring.q for c in product.from_ntt().coeffs]


def test_one_layer():
    f = [1] + [0] * 127 + [1] + [0] * 127
    assert MLKEM.ntt(f, layers=1)[::128] == [1 + 1729, 3329 + 1 - 1729]


def test_refuses_a_wrong_root_or_length():
    with pytest.raises(PqcoreError, match="root of unity"):
        Ring(q=3329, n=256, root=3)
    with pytest.raises(PqcoreError, match=r"n must be a whole number, not 256\.0"):
        Ring(q=3329, n=256.0)
    with pytest.raises(PqcoreError, match="256 coefficients"):
        MLKEM.ntt([1])
