"""The units of ML-KEM's instructions against their reference functions, an instruction a cycle."""

import random

import pytest
from amaranth.sim import Simulator

from pqcore.extensions.lattice import mlkem
from pqcore.isa.pairs import Q, pair
from pqcore.units.butterfly import DEFAULT_LATENCY

ARITHMETIC, CODING, SAMPLING = mlkem.extensions(DEFAULT_LATENCY)
EDGES = (0, 1, Q // 2, Q - 1, Q, Q + 1, 4095)


def check(extension, cases):
    """A case is an instruction's number and a word for each source."""
    unit, delay = extension.unit(extension), extension.latency - 1

    async def testbench(ctx):
        for cycle, (op, sources) in enumerate(cases + cases[:delay]):
            ctx.set(unit.op, op)
            for port, word in zip(unit.sources, sources, strict=False):
                ctx.set(port, word)
            if cycle >= delay:
                op, sources = cases[cycle - delay]
                record = extension.instructions[op]
                results = tuple(ctx.get(port) for port in unit.results[: len(record.writes)])
                expected = record.evaluate(*sources[: len(record.reads)])
                assert results == expected, (record.mnemonic, sources)
            await ctx.tick()

    simulator = Simulator(unit)
    simulator.add_clock(1e-6)
    simulator.add_testbench(testbench)
    simulator.run()


@pytest.mark.parametrize("extension", [ARITHMETIC, CODING, SAMPLING], ids=lambda each: each.name)
def test_any_words(extension):
    rng = random.Random(extension.name)

    def word():
        low, high = rng.choice(EDGES), rng.choice(EDGES)
        return rng.choice([rng.getrandbits(32), pair(low, high), low | high << 12])

    count = len(extension.instructions)
    check(extension, [(rng.randrange(count), [word(), word(), word()]) for _ in range(600)])


@pytest.mark.slow
def test_coding_of_every_sum_and_field():
    cases = []
    for op, record in enumerate(CODING.instructions):
        name = record.mnemonic.removeprefix("lattice.")
        if name.startswith("compress"):
            cases += [(op, [pair(x, x), pair(0, 4095)]) for x in range(4096)]
        elif name.startswith("decompress"):
            d = int(name.removeprefix("decompress"))
            cases += [(op, [y | ~y % (1 << d) << d, 0]) for y in range(1 << d)]
    check(CODING, cases)
