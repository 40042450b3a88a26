"""The instruction cache, against any use of the fetch port, with errors and changing memory."""

import random

import pytest

from pqcore.sim.translate import translate
from pqcore.soc.icache import InstructionCache

INPUTS = ["core__address", "core__invalidate", "memory__valid", "memory__word", "memory__error"]
OUTPUTS = [
    "core__valid",
    "core__word",
    "core__error",
    "core__has_next",
    "core__next_word",
    "missed",
]
SIZE = 128


@pytest.mark.parametrize("width", [1, 2])
def test_it_gives_what_memory_has_had_since_the_last_invalidation(width):
    rng = random.Random(width)
    cycles = translate(InstructionCache(size=SIZE, width=width), INPUTS, OUTPUTS)()
    next(cycles)
    addresses = [base + 4 * n for base in (0, SIZE, 1 << 31) for n in range(SIZE // 4)]
    memory = {address: rng.getrandbits(32) for address in addresses}
    asked, hits, pairs = None, 0, 0
    for _ in range(30_000):
        answers, fails = asked is not None and rng.random() < 0.6, rng.random() < 0.1
        word = memory[asked] if answers and not fails else rng.getrandbits(32)
        near = [] if asked is None else [x for x in (asked, asked + 4, asked - 4) if x in memory]
        address = rng.choice(near if near and rng.random() < 0.9 else addresses)
        invalidate = rng.random() < 0.002

        given = [address, int(invalidate), int(answers), word, int(fails)]
        valid, word, error, has_next, next_word, missed = cycles.send(given)
        assert valid == (answers or not missed)
        if valid:
            assert error == (missed and fails)  # so an error is never kept
            assert error or word == memory[asked]
            assert not has_next or next_word == memory[asked + 4]
            hits, pairs = hits + (not missed), pairs + has_next
        if invalidate:
            memory = {each: rng.getrandbits(32) for each in addresses}
        asked = address
    assert hits > 10_000
    assert (pairs > 3_000) == (width == 2)
