"""ML-KEM's secrets reach neither its timing, nor its addresses, nor the stack that it leaves."""

import hashlib
import random
import struct

import pytest
from firmware.kem import kem

from pqcore.isa.rv32m import DIVIDE

Q = 3329
STRICT = ("-Wall", "-Wextra", "-Werror")
slow = pytest.mark.slow


def decapsulations(oracle):
    """Under one public key: accepted and rejected, with other messages and other secret keys."""
    rng = random.Random(0)
    ek, dk = oracle.key_derive(rng.randbytes(64))
    vector = len(ek) - 32
    other_dk = oracle.key_derive(rng.randbytes(64))[1][:vector] + dk[vector:-32] + rng.randbytes(32)
    c, other_c = (oracle._encaps_internal(ek, m)[1] for m in (bytes(32), rng.randbytes(32)))
    return [(c, dk), (other_c, other_dk), (c[:-1] + bytes([c[-1] ^ 16]), dk), (other_c, dk)]


def traced(scheme, c, dk):
    steps, words = [], set()

    def observe(record):
        steps.append((record.cycle, record.pc, record.address))
        words.add(record.word)

    outcome = scheme.decaps(c, dk, observer=observe)
    assert outcome.outputs == [scheme.oracle.decaps(dk, c)]
    return steps, words, outcome.dead_stack


@pytest.mark.parametrize(
    ("preset", "level", "optimise", "count"),
    [
        ("max", 768, (), 4),
        ("max", 768, ("-Os", *STRICT), 4),
        pytest.param("rv32im", 512, (), 2, marks=slow),
        pytest.param("rv32im", 512, ("-Os", *STRICT), 2, marks=slow),
    ],
)
def test_decapsulation_has_one_trace_and_leaves_one_stack(preset, level, optimise, count, cc):
    scheme = kem(preset, level, cc, options=optimise)
    first, *others = decapsulations(scheme.oracle)[:count]
    steps, words, stack = traced(scheme, *first)
    assert len(steps) > 10_000
    assert not any(word & each.mask == each.match for each in DIVIDE for word in words)
    for inputs in others:
        other_steps, _, other_stack = traced(scheme, *inputs)
        assert [(a, b) for a, b in zip(steps, other_steps, strict=True) if a != b][:1] == []
        assert [at for at in range(len(stack)) if stack[at] != other_stack[at]] == []


def noise_of(oracle, seed, count):
    """The PRF's outputs, and the polynomials' transforms as the library stores them, mod q."""
    for nonce in range(count):
        stream = hashlib.shake_256(seed + bytes([nonce])).digest(64 * oracle.eta_1)
        yield stream, oracle.R.cbd(stream, oracle.eta_1).to_ntt().coeffs


def assert_absent(stack, secrets, noise):
    words = {stack[at : at + 4] for at in range(0, len(stack), 4)}
    halves = [each % Q for each in struct.unpack(f"<{len(stack) // 2}h", stack)]
    runs = set(zip(halves, halves[1:], halves[2:], halves[3:], strict=False))
    for stream, transform in noise:
        secrets = [*secrets, stream]
        assert runs.isdisjoint(tuple(x % Q for x in transform[i : i + 4]) for i in range(0, 256, 4))
    for secret in secrets:
        assert words.isdisjoint(secret[at : at + 4] for at in range(0, len(secret), 4))


@pytest.mark.parametrize("preset", ["max", "rv32im"])
def test_no_secret_stays_on_the_stack(preset, cc):
    scheme, rng, skews = kem(preset, 768, cc), random.Random(1), (1, 1, 1, 1)
    seed, m = rng.randbytes(64), rng.randbytes(32)
    made = scheme.keygen(seed, misalign=skews)
    ek, dk = made.outputs
    sigma = hashlib.sha3_512(seed[:32] + b"\3").digest()[32:]
    assert_absent(made.dead_stack, [seed, sigma, dk[:1152]], noise_of(scheme.oracle, sigma, 6))

    sent = scheme.encaps(ek, m, misalign=skews)
    k_and_r = hashlib.sha3_512(m + hashlib.sha3_256(ek).digest()).digest()
    assert_absent(sent.dead_stack, [m, k_and_r], noise_of(scheme.oracle, k_and_r[32:], 7))

    received = scheme.decaps(sent.outputs[0], dk, misalign=skews)
    noise = [*noise_of(scheme.oracle, sigma, 3), *noise_of(scheme.oracle, k_and_r[32:], 7)]
    assert_absent(received.dead_stack, [m, k_and_r, seed[32:], dk[:1152]], noise)
