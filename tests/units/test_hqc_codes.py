"""The unit for HQC's two codes, against its records."""

import random
from itertools import product

from units.driver import check

from pqcore import Config

EXTENSION = Config.preset("max").owners["hqc.mul4"]
MUL4, PEAK_LOW, PEAK_HIGH = range(3)


def test_every_product_in_the_field():
    lefts = [int.from_bytes(bytes(range(n, n + 4)), "little") for n in range(0, 256, 4)]
    check(EXTENSION, [(MUL4, (a, b * 0x0101_0101)) for a in lefts for b in range(256)])


def test_peaks_at_the_edges_and_in_ties():
    rng = random.Random(0)
    halves = (0, 1, 2, 640, 0x7FFF, 0x8000, 0x8001, 0x10000 - 640, 0xFFFE, 0xFFFF)
    cases = []
    for op, low, high, magnitude in product((PEAK_LOW, PEAK_HIGH), halves, halves, halves[:6]):
        cases.append((op, (magnitude << 16 | rng.getrandbits(16), high << 16 | low)))
    cases += [(rng.randrange(3), (rng.getrandbits(32), rng.getrandbits(32))) for _ in range(3000)]
    check(EXTENSION, cases)
