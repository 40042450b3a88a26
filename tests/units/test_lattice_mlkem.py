"""The units of ML-KEM's instructions against their reference functions, an instruction a cycle."""

import random

import pytest
from units.driver import check

from pqcore.extensions import lattice
from pqcore.primitives.mlkem.parameters import Q, packed

ARITHMETIC, CODING, SAMPLING = lattice.extension.records()[:3]
EDGES = (0, 1, Q // 2, Q - 1, Q, Q + 1, 4095)


@pytest.mark.parametrize("extension", [ARITHMETIC, CODING, SAMPLING], ids=lambda each: each.name)
def test_any_words(extension):
    rng = random.Random(extension.name)

    def word():
        low, high = rng.choice(EDGES), rng.choice(EDGES)
        return rng.choice([rng.getrandbits(32), packed(low, high), low | high << 12])

    count = len(extension.instructions)
    check(extension, [(rng.randrange(count), [word(), word(), word()]) for _ in range(600)])


@pytest.mark.slow
def test_coding_of_every_sum_and_field():
    cases = []
    for op, record in enumerate(CODING.instructions):
        name = record.mnemonic.removeprefix("lattice.")
        if name.startswith("compress"):
            cases += [(op, [packed(x, x), packed(0, 4095)]) for x in range(4096)]
        elif name.startswith("decompress"):
            d = int(name.removeprefix("decompress"))
            cases += [(op, [y | ~y % (1 << d) << d, 0]) for y in range(1 << d)]
    check(CODING, cases)
