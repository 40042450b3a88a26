"""Kernels for paired issue: right under any timing, and as fast as the generator expects."""

import pytest
from codegen.test_ntt_rings import check_kernels, ring_with
from support import engine_for

from pqcore import Config, Machine
from pqcore.bench import ntt as bench
from pqcore.bench.output import simulated_output
from pqcore.codegen.kernel.assembly import file_text
from pqcore.codegen.kernel.bounds import WORD, Bounds
from pqcore.codegen.kernel.loop import Array, Loop
from pqcore.codegen.kernel.ops import Value
from pqcore.codegen.kernel.planner import plan_loop
from pqcore.codegen.kernel.scheduler import Slot
from pqcore.codegen.kernel.sequence import NOP, sequence
from pqcore.primitives.backends import backend_for
from pqcore.primitives.backends.base import Factor
from pqcore.primitives.ntt.transform import transform
from pqcore.reference import MLDSA, MLKEM
from pqcore.toolchain.compiler import find_compiler

BTF = Config.preset("btf")
OVERHEAD = 70  # cycles outside the bodies of a transform: saves, branches and the call
BENCHMARK_STACK = 4096


def transform_cycles(config, write, *, inverse):
    """On the model, and by the generator's own count of its loop bodies."""
    backend = backend_for(config, MLDSA.q)
    kernel = transform("f", MLDSA, backend, (4, 4), config, inverse=inverse)
    source = write("f.S", file_text(config, [kernel], weak=False))
    measured = Machine(config, engine="model").call([source], "f", bytearray(1024)).cycles
    bodies = (plan_loop(loop, config.timing, 0).body.cycles * loop.count for loop in kernel.loops)
    return measured, sum(bodies)


@pytest.mark.parametrize(
    ("settings", "limits"),
    [
        ({}, (1520, 1620)),
        pytest.param({"butterfly_latency": 1}, (1370, 1480), marks=pytest.mark.slow),
        pytest.param({"butterfly_latency": 8}, (1800, 1950), marks=pytest.mark.slow),
        pytest.param({"pairing": "loads"}, (1710, 1850), marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_the_core_issues_the_pairs_that_were_planned(settings, limits, write):
    config = BTF.with_settings(**settings)
    for inverse, limit in enumerate(limits):
        measured, planned = transform_cycles(config, write, inverse=bool(inverse))
        assert planned < measured <= min(limit, planned + OVERHEAD)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "ring", "fusion"),
    [
        ("btf", MLDSA, "8x1"),
        ("btf", MLDSA, "2+3+3"),
        ("btf", MLKEM, "1+3x2"),
        ("max", MLKEM, "4+3"),
        pytest.param("btf", ring_with(MLDSA.q, 64, 64), None, id="one iteration, pairs"),
        pytest.param("btf", ring_with(MLDSA.q, 1024, 2048), None, id="beyond an offset's reach"),
    ],
    ids=str,
)
def test_fusions_and_rings(preset, ring, fusion, tmp_path):
    check_kernels(Config.preset(preset), ring, fusion, tmp_path)


@pytest.mark.thorough
@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"pairing": "none"},
        {"pairing": "loads"},
        {"model": {"pairs": ["compute+compute", "load+store", "load+load", "alu+branch"]}},
    ],
    ids=str,
)
def test_other_rules(settings, tmp_path):
    check_kernels(BTF.with_settings(**settings), MLDSA, None, tmp_path)


def test_the_benchmark_fits_a_small_ram_and_meets_the_targets():
    config = BTF.with_settings(ram_size="32K")
    image = bench.firmware(config, find_compiler(None))
    assert image.extent.size + BENCHMARK_STACK <= config.ram.size
    cycles = bench.parse(simulated_output(image, engine_for(config, "model")))
    for kernel, target in {"mldsa_ntt": 1650, "mldsa_intt": 1800, "mldsa_pointwise": 830}.items():
        assert cycles[kernel] <= target


@pytest.mark.parametrize("reversible", [False, True])
def test_a_lone_load_does_not_take_half_of_the_next_pair(reversible):
    loop = Loop("test", count=1, steps={"a0": 4})
    loop.load(Array("f", "a0", 4), 0, WORD)
    loop.compute("addi", Value(), 1, "sum")
    loop.load(Array("f", "a0", 4), 1, WORD)
    lone, add, load = loop.ops
    body = sequence([Slot((lone,)), Slot((add, load), reversible)], [], BTF.timing)
    assert body.bundles == ([(lone,), (load, add)] if reversible else [(lone, NOP), (add, load)])


def test_a_montgomery_butterfly_that_could_overflow_is_never_generated():
    loop, backend = Loop("test", count=1, steps={"a0": 4}), backend_for(BTF, MLDSA.q)
    with pytest.raises(OverflowError):
        backend.forward(loop, Value(WORD), Value(Bounds(0, 1)), Factor("1", [1]), layers_left=0)
