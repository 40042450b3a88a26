"""HQC's sparse product on the RTL: its result, its time, its owner, and what it leaves behind."""

import random
from functools import cache

import pytest
from firmware.caller import Caller, Output, as_bytes
from support import slow_unless

from pqcore import Config
from pqcore.extensions.hqc.sparse_unit import TERMS
from pqcore.primitives.hqc.contracts import SPARSE_SIZES

SOURCE = f"""
int hqc_try_sparse_product(void *, void *, void *, void *, int, int);
int while_taken(void *out, void *dense, void *positions, void *flips, int weight, int n) {{
    sparse_claim();
    const int status = hqc_try_sparse_product(out, dense, positions, flips, weight, n);
    return status | sparse_claim();
}}
/* Terms that are left show in the windows of a product with the same dense polynomial. */
void then_pry(uint32_t *out, void *dense, void *positions, void *flips, int weight, int n) {{
    hqc_try_sparse_product(out, dense, positions, flips, weight, n);
    out[0] = sparse_low(), out[1] = sparse_high(), out[2] = sparse_claim();
    sparse_start(n);
    for (int i = 3; i < n / 64; i++) {{
        sparse_window({TERMS - 1});
        out[i] = sparse_low() ^ sparse_high();
    }}
}}
"""
CORES = {"max": Config.preset("max"), "single": Config.preset("small", extensions=["hqc"])}


@cache
def caller(core):
    names = ["hqc_try_sparse_product", "while_taken", "then_pry"]
    return Caller(CORES[core], names, "compiled", source=SOURCE)


def call(core, name, dense, positions, flips, n, **options):
    size = 4 * (n // 32 + 1)
    buffers = dense.to_bytes(size, "little"), as_bytes(positions), as_bytes(flips) if flips else 0
    return caller(core)(name, Output(size + 4), *buffers, len(positions), n, **options)


def secrets(n, weight):
    """Positions and flips: at the start, at the end, and anywhere."""
    rng = random.Random(n)
    yield range(weight), range(weight)
    yield range(n - weight, n), range(n - 1, n - 1 - weight, -1)
    yield rng.sample(range(n), weight), rng.sample(range(n), weight)


@pytest.mark.parametrize("core", slow_unless(["max"], CORES))
@pytest.mark.parametrize(("n", "weight"), SPARSE_SIZES)
def test_the_product_is_right_and_has_one_trace(core, n, weight):
    dense, traces = random.Random(0).getrandbits(n), set()
    for positions, flips in secrets(n, weight):
        records = []
        outcome = call(
            core, "hqc_try_sparse_product", dense, positions, flips, n, observer=records.append
        )
        total = sum(1 << each for each in flips)
        for position in positions:
            total ^= dense << position
        assert outcome.value == 1
        assert int.from_bytes(outcome.outputs[0], "little") % 2**n == total >> n ^ total % 2**n
        traces.add(tuple((each.cycle, each.pc, each.address) for each in records))
    assert len(traces) == 1


def test_a_second_caller_is_refused_at_once_and_does_not_free_the_unit():
    outcome = call("max", "while_taken", 1, [5], None, SPARSE_SIZES[0][0])
    assert (outcome.value, set(outcome.outputs[0])) == (0, {0xA5})
    assert outcome.cycles < 60


def test_the_unit_is_left_free_and_with_no_secret():
    n, weight = SPARSE_SIZES[0]
    dense = random.Random(0).getrandbits(n)
    outcomes = [call("max", "then_pry", dense, *each, n) for each in secrets(n, weight)]
    (seen,) = {each.outputs[0][: 4 * (n // 64)] for each in outcomes}
    assert seen.startswith(as_bytes([0, 0, 1]))
