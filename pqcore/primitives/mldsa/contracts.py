"""ML-DSA's contracts. The oracles follow FIPS 204's formulas."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Kernel
from pqcore.primitives.contract import (
    Buffer,
    Contract,
    Shared,
    Word,
    in_rows,
    polynomials,
    read,
    written,
)
from pqcore.primitives.mldsa import passes, products, two_in_one
from pqcore.primitives.mldsa.arithmetic import CANONICAL, Arithmetic
from pqcore.primitives.mldsa.parameters import PARAMETER_SETS, T0_BITS, T1_BITS, N, ParameterSet, Q
from pqcore.reference import MLDSA

Values = list[int]

NIBBLES_OVERRUN = 16
_BALL_SCALES = (1, Q - (1 << T0_BITS))  # for signing, and for verification
# Each is the byte that fills a seed, and an index. They take RejNTTPoly down rare paths.
RARE_SEEDS = {
    "rejects its first candidate": (0, 580),
    "rejects the last of a block": (0, 1812),
    "rejects only its 256th": (0, 716),
    "rejects two in a row": (0, 3106),
    "meets q": (0, 18044),
    "meets q - 1": (1, 6273),
}

_polynomial = partial(polynomials, MLDSA)
_RESULT = _polynomial("out", gives=[CANONICAL])
_SIGNED = Bounds.around_zero(Q - 1)
_FOR_THE_NTT = _polynomial("out", gives=[_SIGNED])
_LAZY, _TRANSFORM = [Shared.COEFFICIENTS], [Shared.TRANSFORM]
_HALF = 1 << T0_BITS - 1


def _generated(
    make: Callable[..., Kernel],
    p: ParameterSet | None,
    summary: str,
    arguments: Sequence[Buffer | Word],
    oracle: Callable[..., tuple[Any, ...]],
    **more: Any,
) -> Contract:
    name, make = f"mldsa_{make.__name__}", partial(make, p=p) if p else make
    return Contract(
        f"{name}_{p.name}" if p else name,
        summary,
        arguments,
        oracle,
        ring=MLDSA,
        generator=lambda name, target: make(name, Arithmetic(target)),
        **more,
    )


def contracts() -> Iterator[Contract]:
    yield from _sampling()
    yield _generated(
        passes.pack_t,
        None,
        "Packs both halves of Power2Round(w + s2)",
        [
            *(
                written(name, "pq_word", bits, N)
                for name, bits in (("t1", T1_BITS), ("t0", T0_BITS))
            ),
            *(_polynomial("w", takes=_LAZY), _polynomial("s2", takes=[CANONICAL])),
        ],
        _power2round,
        more_cases=lambda random: _as_sums(_near_multiples(_HALF, random), random),
    )
    yield _unpacker(passes.unpack_t1, None, "Unpacks t1", T1_BITS, None)
    yield _unpacker(passes.unpack_t0, None, "Unpacks t0", T0_BITS, _HALF, _FOR_THE_NTT)
    for make, summary, count in (
        (products.pointwise_add, "w += a v", 1),
        (products.dot_add, "w += a[0] v[0] + a[1] v[1]", 2),
    ):
        arguments = [
            _polynomial("w", takes=[_SIGNED, Shared.PRODUCT], gives=_TRANSFORM),
            *(_polynomial(name, takes=_TRANSFORM, count=count) for name in "av"),
        ]
        yield _generated(
            make, None, summary, arguments, lambda w, a, v: (_sums(w, _matrix_product(a, v)),)
        )
    yield from _fused()
    for p in PARAMETER_SETS:
        yield from _packing(p)
        yield from _checks(p)
        for make, rows, columns in (
            (products.dot_two_rows, 2, p.columns),
            (products.dot_half, p.rows // 2, p.columns),
            (products.dot_short_row, 1, p.columns - 1),
        ):
            arguments = [
                _polynomial("w", gives=_TRANSFORM, count=rows),
                _polynomial("a", takes=[CANONICAL], count=rows * columns),
                _polynomial("v", takes=_TRANSFORM, count=columns),
            ]
            summary = f"w = a v, for a matrix of {rows} by {columns} polynomials"
            yield _generated(
                make,
                p,
                f"{summary}. It may be the start of a or v" if rows == 1 else summary,
                arguments,
                lambda a, v: (_matrix_product(a, v),),
                may_alias=rows == 1,
            )


def _fused() -> Iterator[Contract]:
    result = _polynomial("w", gives=_LAZY)
    yield _generated(
        products.intt_of_product,
        None,
        "w = the inverse NTT of a v. It may be either of them",
        [result, *(_polynomial(name, takes=_TRANSFORM) for name in "av")],
        lambda a, v: (MLDSA.intt(_matrix_product(a, v)),),
        may_alias=True,
        is_generated_for=products.fuses,
    )
    yield _generated(
        products.intt_of_dot_add,
        None,
        "w = the inverse NTT of w + a[0] v[0] + a[1] v[1]",
        [
            replace(result, takes=_TRANSFORM),
            *(_polynomial(name, takes=_TRANSFORM, count=2) for name in "av"),
        ],
        lambda w, a, v: (MLDSA.intt(_sums(w, _matrix_product(a, v))),),
        is_generated_for=products.fuses,
    )


def _sampling() -> Iterator[Contract]:
    contract, seed = partial(Contract, ring=MLDSA), read("seed", "pq_word", 8, 32)
    yield contract(
        "mldsa_sample_uniform",
        "RejNTTPoly of a seed and two bytes",
        [_RESULT, seed, Word("index", range(1 << 16))],
        _sample_uniform,
        more_cases=lambda random: (([byte] * 32, index) for byte, index in RARE_SEEDS.values()),
    )
    kept = replace(written("out", "uint8_t", 8, N), slack=NIBBLES_OVERRUN)
    yield contract(
        "mldsa_sample_nibbles",
        "The rejections of RejBoundedPoly",
        [kept, read("block", "uint32_t", 4, 272), Word("limit", [9, 15]), Word("filled", range(N))],
        lambda block, limit, filled: (
            (nibbles := ([0] * filled + [each for each in block if each < limit])[:N]),
            len(nibbles),
        ),
        returns="uint32_t",
        more_cases=lambda random: (
            (random.choices(nibbles, k=272), limit, filled)
            for limit in (9, 15)
            for nibbles in (range(16), [limit - 1], [limit - 1, limit])
            for filled in (0, N // 2 + 1, N - 2, N - 1)
        ),
        header="mldsa_primitives.h",
        caller="check_sample_nibbles",
    )
    yield contract(
        "mldsa_sample_in_ball",
        "SampleInBall, times a scale",
        [_RESULT, seed, Word("tau", [p.tau for p in PARAMETER_SETS]), Word("scale", _BALL_SCALES)],
        _sample_in_ball,
        more_cases=lambda random: (
            (list(random.randbytes(32)), p.tau, scale)
            for p in PARAMETER_SETS
            for scale in _BALL_SCALES
        ),
        header="mldsa_primitives.h",
        caller="check_sample_in_ball",
    )


def _unpacker(
    make: Callable[..., Kernel],
    p: ParameterSet | None,
    summary: str,
    bits: int,
    top: int | None,
    out: Buffer = _RESULT,
) -> Contract:
    arguments = [out, read("in", "pq_word", bits, N)]
    return _generated(make, p, summary, arguments, lambda x: (_taken_from(top, x) if top else x,))


def _packing(p: ParameterSet) -> Iterator[Contract]:
    values = 2 * p.eta + 1
    nibbles = Buffer("nibbles", "uint8_t", 4, 2 * N, takes=[Bounds(0, 16 - 16 % values - 1)])
    yield _generated(
        passes.pack_eta,
        p,
        f"Packs the low nibble of each byte, mod {values}",
        [written("out", "pq_word", p.eta_bits, N), nibbles],
        lambda nibbles: ([each % values for each in nibbles[::2]],),
    )
    yield _unpacker(passes.unpack_eta, p, "Unpacks s1 or s2", p.eta_bits, p.eta)
    yield _generated(
        passes.unpack_two_eta,
        p,
        "Unpacks two polynomials of s1 or s2 into one, as 16 a + 2^14 b",
        [_FOR_THE_NTT, *(read(name, "pq_word", p.eta_bits, N) for name in "ab")],
        lambda a, b: (list(map(two_in_one.combined, *(_taken_from(p.eta, x) for x in (a, b)))),),
    )
    yield _unpacker(passes.unpack_y, p, "Unpacks y", p.z_bits, p.gamma1)
    yield _generated(
        passes.pack_w1,
        p,
        "Packs HighBits(w)",
        [written("out", "pq_word", p.w1_bits, N), _polynomial("w", takes=_LAZY)],
        lambda w: ([_decompose(r, p)[0] for r in w],),
        more_cases=lambda random: ([row] for row in _near_multiples(p.gamma2, random)),
    )


def _checks(p: ParameterSet) -> Iterator[Contract]:
    """Those that test a norm. Random inputs would always fail it."""
    z_bound, r_bound = p.gamma1 - p.beta, p.gamma2 - p.beta
    packed_z = read("in", "pq_word", p.z_bits, N)
    yield _generated(
        passes.unpack_z,
        p,
        "Unpacks z, and returns non-zero if it is too large",
        [_RESULT, packed_z],
        lambda fields: (z := _taken_from(p.gamma1, fields), _norm(z) >= z_bound),
        returns="int",
        more_cases=lambda random: ([_taken_from(p.gamma1, z)] for z in _about(z_bound, random)),
    )

    def make_z(y: Values, cs1: Values) -> tuple[Values | None, bool]:
        z = [_centred(each, Q) for each in _sums(_taken_from(p.gamma1, y), cs1)]
        return (None, True) if _norm(z) >= z_bound else (_taken_from(p.gamma1, z), False)

    def masks(random: Random) -> Iterator[tuple[Values, Values]]:
        for z in _about(z_bound, random):
            cs1 = random.choices(range(1 - p.beta, p.beta), k=N)
            yield _sums(_taken_from(p.gamma1, z), cs1), cs1

    with_z = _generated(
        passes.make_z_of_two,
        p,
        "y += cs1, packed. If that is too large, it returns non-zero, and y means nothing",
        [replace(packed_z, name="y", gives=packed_z.takes), _polynomial("cs1", takes=_LAZY)],
        make_z,
        returns="int",
        more_cases=masks,
    )
    yield _of_two(with_z, p)

    def remainders(random: Random) -> Iterator[Values]:
        for low in _about(r_bound, random):
            yield _sums(low, random.choices(range(0, Q - 1, 2 * p.gamma2), k=N))

    def small_changes(random: Random) -> Iterator[tuple[Values, Values]]:
        for r in remainders(random):
            cs2 = random.choices(range(-p.beta, p.beta + 1), k=N)
            yield _sums(r, cs2), cs2

    with_r = _generated(
        passes.make_r_of_two,
        p,
        "w -= cs2, and returns non-zero if LowBits(w) is too large",
        [_polynomial("w", takes=_LAZY, gives=[CANONICAL]), _polynomial("cs2", takes=_LAZY)],
        lambda w, cs2: (r := _sums(w, cs2, -1), _norm([_decompose(x, p)[1] for x in r]) >= r_bound),
        returns="int",
        more_cases=small_changes,
    )
    yield _of_two(with_r, p)

    def make_hint(r: Values, ct0: Values) -> tuple[Values | None, int | range | None]:
        if _norm(ct0) >= p.gamma2:
            return None, range(N, 1 << 32) if p.ct0_may_be_large else None
        pairs = zip(r, _sums(r, ct0), strict=True)
        hints = [int(_decompose(old, p)[0] != _decompose(new, p)[0]) for old, new in pairs]
        return hints, sum(hints)

    def changes(random: Random) -> Iterator[tuple[Values, Values]]:
        for ct0 in (random.choices(range(-1, 2), k=N), *_about(p.gamma2, random)):
            yield random.choice(_near_multiples(p.gamma2, random)), ct0

    yield _generated(
        passes.make_hint,
        p,
        f"Marks each hint, and returns their count; or at least {N}, if ct0 is too large",
        [
            written("hint", "pq_word", 1, N),
            *(_polynomial("r", takes=[CANONICAL]), _polynomial("ct0", takes=_LAZY)),
        ],
        make_hint,
        returns="uint32_t",
        more_cases=changes,
    )


def _of_two(single: Contract, p: ParameterSet) -> Contract:
    """From a contract for one product c s, that for a polynomial that holds two such products. It
    allows anything for other polynomials."""
    extremes = (-p.beta, p.beta, 0, -1)

    def oracle(x: Values, both: Values, shift: int) -> tuple[Any, ...]:
        low, high = (1 << each for each in two_in_one.PLACES)
        sums = [_centred(each, Q) for each in both]
        a = [_centred(each, high) // low for each in sums]
        b = [(each - _centred(each, high)) // high for each in sums]
        if _norm(a + b) > p.beta or sums != list(map(two_in_one.combined, a, b)):
            return None, None
        return single.oracle(x, a if shift == two_in_one.SHIFTS[0] else b)

    def in_either_place(random: Random) -> Iterator[tuple[Values, Values, int]]:
        for x, small in single.more_cases(random):
            other = random.choices(extremes, k=N)
            yield x, list(map(two_in_one.combined, small, other)), two_in_one.SHIFTS[0]
            yield x, list(map(two_in_one.combined, other, small)), two_in_one.SHIFTS[1]

    first, second = two_in_one.SHIFTS
    return replace(
        single,
        summary=f"{single.summary}. Of 16 a + 2^14 b, a `shift` of {first} picks a, {second} b",
        arguments=[*single.arguments, Word("shift", two_in_one.SHIFTS)],
        oracle=oracle,
        more_cases=in_either_place,
    )


def _centred(value: int, modulus: int) -> int:
    """FIPS 204's mod±."""
    return value % modulus - modulus * (value % modulus > modulus // 2)


def _norm(values: Values) -> int:
    return max(abs(_centred(each, Q)) for each in values)


def _sums(f: Values, g: Values, sign: int = 1) -> Values:
    return [a + sign * b for a, b in zip(f, g, strict=True)]


def _taken_from(top: int, values: Values) -> Values:
    return [top - each for each in values]


def _decompose(r: int, p: ParameterSet) -> tuple[int, int]:
    low = _centred(r % Q, 2 * p.gamma2)
    return (0, low - 1) if r % Q - low == Q - 1 else ((r % Q - low) // (2 * p.gamma2), low)


def _power2round(w: Values, s2: Values) -> tuple[Values, Values]:
    t = [each % Q for each in _sums(w, s2)]
    t0 = [_centred(each, 2 * _HALF) for each in t]
    return [each >> T0_BITS for each in _sums(t, t0, -1)], _taken_from(_HALF, t0)


def _matrix_product(a: Values, v: Values) -> Values:
    rows = (a[start : start + len(v)] for start in range(0, len(a), len(v)))
    terms = ([x * y for x, y in zip(row, v, strict=True)] for row in rows)
    return [sum(row[index::N]) for row in terms for index in range(N)]


def _sample_uniform(seed: Values, index: int) -> tuple[Values]:
    stream = hashlib.shake_128(bytes(seed) + index.to_bytes(2, "little")).digest(6 * N)
    candidates = (int.from_bytes(stream[at : at + 3], "little") for at in range(0, 6 * N, 3))
    return ([x for each in candidates if (x := each % (1 << 23)) < Q][:N],)


def _sample_in_ball(seed: Values, tau: int, scale: int) -> tuple[Values]:
    stream, c = hashlib.shake_256(bytes(seed)).digest(2 * N), [0] * N
    signs, positions = int.from_bytes(stream[:8], "little"), iter(stream[8:])
    for number, i in enumerate(range(N - tau, N)):
        j = next(each for each in positions if each <= i)
        c[i] = c[j]
        c[j] = -scale if signs >> number & 1 else scale
    return (c,)


def _near_multiples(unit: int, random: Random) -> list[Values]:
    """Where rounding changes."""
    multiples = range(0, Q, unit)
    places = {*multiples[:45], *multiples[-45:]}
    return in_rows((place + step for place in sorted(places) for step in (-1, 0, 1)), random)


def _about(bound: int, random: Random) -> Iterator[Values]:
    """A polynomial just within the bound, and then some with one value that reaches it."""
    inside = random.choices((1 - bound, -1, 0, bound - 1), k=N)
    yield inside
    for at, value in ((0, bound), (17, -bound), (30, bound), (N - 1, -bound)):
        yield [*inside[:at], value, *inside[at + 1 :]]


def _as_sums(totals: list[Values], random: Random) -> Iterator[tuple[Values, Values]]:
    """Each as f and g, where f + g is the total."""
    for total in totals:
        g = random.choices(range(Q), k=N)
        yield _sums(total, g, -1), g
