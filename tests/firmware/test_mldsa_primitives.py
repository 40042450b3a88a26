"""ML-DSA's primitives at the edges of their ranges, which whole signatures seldom reach."""

import hashlib
import random
from functools import cache

import pytest
from dilithium_py import ml_dsa
from dilithium_py.utilities.utils import decompose, reduce_mod_pm
from firmware.caller import PAINT, as_bytes, as_words
from support import machine

from pqcore import Config, Machine
from pqcore.primitives.mldsa import two_in_one
from pqcore.primitives.mldsa.arithmetic import Arithmetic

Q, N = 8380417, 256
slow = pytest.mark.slow
# Both values of gamma2, with our instructions and without.
CASES = [("max", 65), ("rv32im", 44), pytest.param("max", 44, marks=slow)]
CASES += [pytest.param("horcrux", 65, marks=slow), pytest.param("rv32im+lattice", 44, marks=slow)]
each_case = pytest.mark.parametrize(("name", "level"), CASES)


def oracle(level):
    return getattr(ml_dsa, f"ML_DSA_{level}")


@cache
def core(name):
    preset, *added = name.split("+")
    if added:
        return Machine(Config.preset(preset, extensions=added), engine="model")
    return machine(preset, "compiled")


def run(name, function, *arguments):
    return core(name).call([], f"mldsa_{function}", *arguments).value


def packed(fields, width):
    number = sum(field << width * index for index, field in enumerate(fields))
    return number.to_bytes(len(fields) * width // 8, "little")


def as_second(name, product):
    """The arguments that give it as the b of two in one, beside an a that borrows from it."""
    return lazily(name, [two_in_one.combined(-1, each) for each in product]), two_in_one.SHIFTS[1]


def lazily(name, values):
    """The same residues, spread over all that the inverse NTT may give on this core."""
    bounds, draw = Arithmetic(core(name).config).backend.coefficients, random.Random(1)
    choices = (range(bounds.low + (value - bounds.low) % Q, bounds.high + 1, Q) for value in values)
    return as_bytes([draw.choice([each[0], each[-1]]) for each in choices])


def filled(values):
    draw = random.Random(len(values))
    return [value % Q for value in values] + [draw.randrange(Q) for _ in range(N - len(values))]


def rounding_edges(gamma2):
    return filled([at + step for at in range(0, Q, gamma2) for step in (0, 1)] + [-1, -2])


def high_bits(r, gamma2):
    return decompose(r % Q, 2 * gamma2, Q)[0]


@each_case
def test_high_bits_and_hints(name, level):
    gamma2, width = oracle(level).gamma_2, 6 if level == 44 else 4
    w, out = rounding_edges(gamma2), bytearray(32 * width)
    run(name, f"pack_w1_{level}", out, lazily(name, w))
    assert out == packed([high_bits(r, gamma2) for r in w], width)

    for change in (1, -1, gamma2 - 1, 1 - gamma2):
        hints, out = (
            [high_bits(r, gamma2) != high_bits(r + change, gamma2) for r in w],
            bytearray(32),
        )
        weight = run(name, f"make_hint_{level}", out, as_bytes(w), lazily(name, [change] * N))
        assert (out, weight) == (packed(hints, 1), sum(hints))
    if level == 44:  # in the others, c t0 cannot be so large
        for change in (gamma2, -gamma2):
            assert (
                run(name, "make_hint_44", out, bytes(4 * N), lazily(name, [change, *[0] * 255]))
                > 80
            )


@each_case
def test_the_norm_of_the_low_bits(name, level):
    gamma2, cs2 = oracle(level).gamma_2, [oracle(level).beta, -oracle(level).beta, 1, 0] * (N // 4)
    bound = gamma2 - oracle(level).beta

    def exceeds(r):
        w = bytearray(lazily(name, [a + b for a, b in zip(r, cs2, strict=True)]))
        result = run(name, f"make_r_of_two_{level}", w, *as_second(name, cs2))
        assert as_words(w) == [each % Q for each in r]
        return result != 0

    centres = range(0, Q - 1, 2 * gamma2)
    inside = ([at + sign * (bound - 1) for at in centres for sign in (1, -1)] * N)[:N]
    assert not exceeds(inside)
    for index, r in (
        (0, bound),
        (255, -bound),
        (17, centres[-1] + bound),
        (30, centres[1] - bound),
    ):
        assert exceeds([*inside[:index], r, *inside[index + 1 :]])


@each_case
def test_the_norm_of_z(name, level):
    gamma1, beta = oracle(level).gamma_1, oracle(level).beta
    bound, width, cs1 = gamma1 - beta, gamma1.bit_length(), [beta, -beta] * (N // 2)
    inside = [bound - 1, 1 - bound, 0, -1] * (N // 4)
    for index, value in ((0, bound - 1), (0, bound), (255, -bound), (16, gamma1)):
        z = [*inside[:index], value, *inside[index + 1 :]]
        encoded, out = packed([gamma1 - each for each in z], width), bytearray(4 * N)
        assert bool(run(name, f"unpack_z_{level}", out, encoded)) == (abs(value) >= bound)
        assert as_words(out) == [each % Q for each in z]
        y = bytearray(packed([gamma1 - a + b for a, b in zip(z, cs1, strict=True)], width))
        assert bool(run(name, f"make_z_of_two_{level}", y, *as_second(name, cs1))) == (
            abs(value) >= bound
        )
        assert y == encoded
    # The sum leaves the field's range, and must not wrap back into it.
    y = bytearray(packed([0, *[gamma1] * (N - 1)], width))
    assert run(name, f"make_z_of_two_{level}", y, *as_second(name, cs1))


@pytest.mark.parametrize("name", ["max", "rv32im", pytest.param("rv32im+lattice", marks=slow)])
def test_power2round(name):
    t = filled([at + step for at in (0, 4096, 8192, Q - 4097, Q - 1) for step in (-1, 0, 1)])
    s2, t1, t0 = [(n % 9 - 4) % Q for n in range(N)], bytearray(320), bytearray(416)
    run(
        name,
        "pack_t",
        t1,
        t0,
        lazily(name, [a - b for a, b in zip(t, s2, strict=True)]),
        as_bytes(s2),
    )
    low = [reduce_mod_pm(each, 8192) for each in t]
    assert t1 == packed([(a - b) >> 13 for a, b in zip(t, low, strict=True)], 10)
    assert t0 == packed([4096 - each for each in low], 13)


@slow
@pytest.mark.parametrize(("name", "level"), [("rv32im", 87), ("btf", 44), ("nttcop", 44)])
def test_sums_of_the_largest_products(name, level):
    bounds, columns = Arithmetic(core(name).config).backend.transformed, oracle(level).l
    a, v = filled([Q - 1] * 3), [bounds.low, bounds.high, bounds.high - 1, *filled([])[3:]]

    def check(w, expected):
        values = [(word + 2**31) % 2**32 - 2**31 for word in as_words(w)]
        assert bounds.low <= min(values) <= max(values) <= bounds.high
        assert [value % Q for value in values] == [value % Q for value in expected]

    w = bytearray(8 * N)
    run(name, f"dot_two_rows_{level}", w, as_bytes(a * 2 * columns), as_bytes(v * columns))
    check(w, [columns * x * y for x, y in zip(a, v, strict=True)] * 2)
    w = bytearray(as_bytes(v))
    run(name, "dot_add", w, as_bytes(v * 2), as_bytes(v * 2))
    check(w, [x + 2 * x * x for x in v])
    w = bytearray(as_bytes(v))
    run(name, "pointwise_add", w, as_bytes(a), as_bytes(v))
    check(w, [y + x * y for x, y in zip(a, v, strict=True)])


def candidates(seed):
    stream = hashlib.shake_128(seed).digest(840)
    return [int.from_bytes(stream[at : at + 3], "little") % 2**23 for at in range(0, 840, 3)]


@pytest.mark.parametrize("name", ["max", "rv32im", pytest.param("rv32im+keccak", marks=slow)])
def test_uniform_sampling_with_rejections_at_each_boundary(name):
    for rejected in (0, 55, 56, 223, 224, 255):
        seeds = (bytes(32) + index.to_bytes(2, "little") for index in range(1 << 16))
        seed = next(each for each in seeds if is_rejected(each, rejected))
        out = bytearray(4 * N) + 8 * PAINT
        run(name, "sample_uniform", out, seed[:32], int.from_bytes(seed[32:], "little"))
        assert out == as_bytes([each for each in candidates(seed) if each < Q][:N]) + 8 * PAINT


def is_rejected(seed, position):
    candidate = hashlib.shake_128(seed).digest(3 * position + 3)[-3:]
    return int.from_bytes(candidate, "little") % 2**23 >= Q
