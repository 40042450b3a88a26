"""Inputs outside [0, q), other moduli and long latencies. examples/ has the canonical cases."""

import gc
import random

import pytest

from pqcore import Butterfly, PqcoreError
from pqcore.isa.modular import Modulus
from pqcore.sim.translate import translate


@pytest.mark.parametrize("moduli", [(8380417, 3329), (12289,), (3, 257, 2**24 - 3)])
@pytest.mark.parametrize("latency", range(1, 9))
def test_every_input_has_its_defined_result(moduli, latency):
    unit, rng = Butterfly(moduli=moduli, latency=latency), random.Random(latency)
    cycles = translate(unit, ["op", "modulus", "a", "b", "z"], ["a_out", "b_out"])()
    next(cycles)
    wanted, ones = [()] * (latency - 1), (1 << len(unit.a)) - 1
    for _ in range(3000):
        op, q = rng.choice(list(Butterfly.Op)), rng.choice(moduli)
        values = [
            rng.choice([0, 1, q - 1, q, ones, rng.randrange(q), rng.randint(0, ones)])
            for _ in "abz"
        ]
        meaning = getattr(Modulus(q), op.name.lower())
        wanted.append(meaning(*values) if op.name in ("CT", "GS") else (meaning(*values[:2]),))
        outputs, due = cycles.send((op.value, moduli.index(q), *values)), wanted.pop(0)
        assert outputs[: len(due)] == due


@pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")
@pytest.mark.parametrize("options", [{"latency": 0}, {"moduli": [3328]}, {"moduli": [2**24 + 1]}])
def test_impossible_parameters(options):
    with pytest.raises(PqcoreError):
        Butterfly(**options)
    gc.collect()
