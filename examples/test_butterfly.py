"""The butterflies in simulation: the unit alone, then through the pipeline, then whole NTTs.

Run it with `pytest test_butterfly.py`. Set the environment variable WAVES to a folder to get
waveforms of the edge-value tests there, for GTKWave or Surfer.
"""

import os
import random
import struct
from contextlib import nullcontext
from itertools import product
from pathlib import Path

import pytest
from amaranth.sim import Simulator
from dilithium_py.polynomials.polynomials import PolynomialRing as DilithiumRing
from hypothesis import given, settings
from hypothesis import strategies as st
from kyber_py.polynomials.polynomials import PolynomialRing as KyberRing

from pqcore import Butterfly, Config, Machine
from pqcore.reference import MLDSA, MLKEM

Op = Butterfly.Op
MODULI = {"dil": MLDSA.q, "kyb": MLKEM.q}
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)


def expected(op, a, b, z, q):
    return {
        Op.ADD: ((a + b) % q,),
        Op.SUB: ((a - b) % q,),
        Op.MUL: (a * b % q,),
        Op.CT: ((a + b * z) % q, (a - b * z) % q),
        Op.GS: ((a + b) % q, (a - b) * z % q),
    }[op]


def edges(q):
    return (0, 1, q // 2, q - 2, q - 1)


def waveform_file(name):
    if folder := os.environ.get("WAVES"):
        Path(folder).mkdir(parents=True, exist_ok=True)
        return str(Path(folder, f"{name}.vcd"))
    return None


# The unit alone.


def check_unit(jobs, latency, vcd=None):
    """Gives the unit a new (op, a, b, z, q) in every cycle, and checks each answer."""
    unit = Butterfly(latency=latency)
    answers = []

    async def testbench(ctx):
        for op, a, b, z, q in jobs + jobs[:1] * (latency - 1):  # and flush the last ones out
            ctx.set(unit.op, op)
            ctx.set(unit.modulus, unit.moduli.index(q))
            ctx.set(unit.a, a)
            ctx.set(unit.b, b)
            ctx.set(unit.z, z)
            answers.append((ctx.get(unit.a_out), ctx.get(unit.b_out)))
            await (ctx.tick() if latency > 1 else ctx.delay(20e-9))

    simulator = Simulator(unit)
    simulator.add_clock(20e-9, if_exists=True)  # at latency 1 it has no registers
    simulator.add_testbench(testbench)
    with simulator.write_vcd(vcd) if vcd else nullcontext():
        simulator.run()

    for job, answer in zip(jobs, answers[latency - 1 :], strict=True):
        wanted = expected(*job)
        assert answer[: len(wanted)] == wanted, job


@pytest.mark.parametrize("latency", [1, 2, 3, 4, 5])
def test_unit_on_edge_values(latency):
    jobs = [
        (op, a, b, z, q)
        for q in MODULI.values()
        for a, b, z in product(edges(q), repeat=3)
        for op in Op
    ]
    check_unit(jobs, latency, waveform_file(f"unit_latency{latency}"))


@st.composite
def any_job(draw):
    q = draw(st.sampled_from(list(MODULI.values())))
    value = st.integers(0, q - 1)
    return draw(st.sampled_from(Op)), draw(value), draw(value), draw(value), q


@seeded
@given(st.lists(any_job(), min_size=1, max_size=20))
def test_unit_on_any_sequence(jobs):
    check_unit(jobs, latency=4)


# Through the pipeline.

MNEMONICS = {
    Op.ADD: "pq.mod_add",
    Op.SUB: "pq.mod_sub",
    Op.MUL: "pq.mod_mul",
    Op.CT: "pq.ct_btrfly",
    Op.GS: "pq.gs_btrfly",
}
SUFFIXES = {q: suffix for suffix, q in MODULI.items()}


@pytest.fixture(scope="module")
def machine():
    return Machine(Config.preset("pqvalue"))


def execute(machine, op, a, b, z, q):
    sources = (a, b, z) if op in (Op.CT, Op.GS) else (a, b)
    return machine.execute(f"{MNEMONICS[op]}_{SUFFIXES[q]}", *sources)


def test_one_butterfly(machine):
    vcd = waveform_file("pipeline")
    assert machine.execute("pq.ct_btrfly_kyb", 1, 2, 17, vcd=vcd) == (35, 3296)


@pytest.mark.parametrize("q", MODULI.values())
@pytest.mark.parametrize("op", Op)
def test_instruction_on_edge_values(machine, op, q):
    for a, b, z in product((0, 1, q - 1), repeat=3):
        assert execute(machine, op, a, b, z, q) == expected(op, a, b, z, q)


@seeded
@given(any_job())
def test_instruction_on_any_values(machine, job):
    assert execute(machine, *job) == expected(*job)


def test_dependent_butterflies(machine):
    x, z, q = [5, 6, 7, MLDSA.q - 1], MLDSA.twiddles, MLDSA.q
    buffer = bytearray(struct.pack("<4I", *x))
    machine.call(Path(__file__).with_name("two_layers.S"), "two_layers", buffer, z[1], z[2], z[3])

    for low, high, twiddle in ((0, 2, z[1]), (1, 3, z[1]), (0, 1, z[2]), (2, 3, z[3])):
        x[low], x[high] = expected(Op.CT, x[low], x[high], twiddle, q)
    assert list(struct.unpack("<4I", buffer)) == x


# Whole NTTs, against independent implementations.


@pytest.mark.parametrize(
    ("name", "layout", "q", "oracle"),
    [("mlkem_ntt", "<256h", MLKEM.q, KyberRing), ("mldsa_ntt", "<256i", MLDSA.q, DilithiumRing)],
)
def test_whole_ntt(machine, name, layout, q, oracle):
    f = random.Random(1).choices(range(q), k=256)
    buffer = bytearray(struct.pack(layout, *f))
    machine.call([], name, buffer)
    wanted = oracle()(f).to_ntt().coeffs
    assert [value % q for value in struct.unpack(layout, buffer)] == [value % q for value in wanted]
