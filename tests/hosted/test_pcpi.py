"""PCPI, against a host that behaves as PicoRV32's manual says."""

import random
from collections import Counter

import pytest
from hosted.instructions import TWO_SOURCES, Model

from pqcore.hosted.interfaces import INTERFACES, coprocessor
from pqcore.hosted.pcpi import HOST_INSTRUCTIONS
from pqcore.hosted.service import WAIT
from pqcore.sim.translate import translate

INPUTS = ["pcpi_valid", "pcpi_insn", "pcpi_rs1", "pcpi_rs2"]
OUTPUTS = ["pcpi_wait", "pcpi_ready", "pcpi_wr", "pcpi_rd"]
TIMEOUT = 16


@pytest.fixture(scope="module")
def simulator():
    return translate(coprocessor(TWO_SOURCES, INTERFACES["pcpi"]), INPUTS, OUTPUTS)


def offer(cycles, word, a=0, b=0):
    """Gives the cycles, and `wr` and `rd`, or None for a trap."""
    silent = 0
    for count in range(1, 500):
        wait, ready, *answer = cycles.send([1, word, a, b])
        assert ready or answer == [0, 0]
        silent = 0 if wait else silent + 1
        if ready or silent == TIMEOUT:
            assert cycles.send([0, word, a, b]) == (0, 0, 0, 0)
            return count, answer if ready else None
    pytest.fail("it hangs")


def test_random_instructions(simulator):
    rng, model, seen, cycles = random.Random(1), Model(TWO_SOURCES), Counter(), simulator()
    next(cycles)
    for _ in range(2000):
        word, record, operands = model.draw(rng)
        _, answer = offer(cycles, word, *operands[:2])
        if record and model.accepts(record, word, operands):
            assert answer == [len(record.writes), model.run(record, word, operands)]
            seen[record.mnemonic] += 1
        else:
            assert answer is None
            seen["refused" if record else "unknown"] += 1
    assert len(seen) == len(model.known.instructions) + 2


def test_wait_outlasts_work_in_the_background(simulator):
    next(cycles := simulator())
    assert offer(cycles, WAIT.match)[0] == 2
    assert offer(cycles, TWO_SOURCES.usable["sparse.window"].match, 100)[0] == 2
    assert offer(cycles, WAIT.match)[0] > 100


def test_a_host_without_interrupts_has_them_all_masked(simulator):
    next(cycles := simulator())
    assert offer(cycles, HOST_INSTRUCTIONS["maskirq"].match)[1] == [1, 0xFFFF_FFFF]
