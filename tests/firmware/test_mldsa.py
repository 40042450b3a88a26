"""Whole ML-DSA on the RTL, against NIST's vectors and dilithium-py."""

import hashlib
import random
from functools import cache

import pytest
from dilithium_py import ml_dsa
from firmware.caller import INTERRUPT_FRAME_BYTES, PAINT_WORD, Core, as_words
from firmware.ticks import packed_entry
from support import engine_for, machine, nist_cases

from pqcore import Config, Machine, resources
from pqcore.config import PRESETS
from pqcore.sim.call import call
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program
from pqcore.toolchain.library import private_folders

LEVELS = (44, 65, 87)
KIB = 1024
BEFORE_HASHING = 10_000  # cycles, half of them for the wipe; a whole verification takes over 60,000
slow, thorough = pytest.mark.slow, pytest.mark.thorough
FORMS = ("auto", "small")  # the simulated RAM is large, so "auto" gives the fast form
SETS = [pytest.param(level, marks=[slow] * (level != 65)) for level in LEVELS]
# Generating a set's primitives takes most of the time, so each other preset gets one set.
OTHERS = {"rv32im": 65, "pqvalue": 65, "pqvalue1": 87, "btf": 44, "horcrux": 65, "nttcop": 44}
OTHERS |= {"small": 87, "mid": 44}
CASES = [("max", 65), *(pytest.param(*each, marks=slow) for each in OTHERS.items())]
CASES += [pytest.param("max", level, marks=slow) for level in (44, 87)]

# Seeds, each with a message that it signs in one round.
ONE_ROUND = {bytes(32): b"9", bytes([1] * 32): b"1"}
# Thousands of cycles for ML-DSA-65: key generation, a signature of one round, and verification.
CYCLES = {
    "max": (90, 210, 95),
    "horcrux": (2250, 2700, 2200),
    "pqvalue": (3000, 3600, 2850),
    "rv32im": (3150, 4200, 3050),
}


def oracle(level):
    return getattr(ml_dsa, f"ML_DSA_{level}")


class Scheme:
    def __init__(self, level, preset="max", cc=None, form="auto", **options):
        self.level, self.oracle, self.options = level, oracle(level), options
        self.core = Core(preset, cc, mldsa_form=form)
        self.last = None

    def call(self, function, *arguments):
        self.last = self.core.call(f"mldsa{self.level}_{function}", *arguments, **self.options)
        return self.last.value

    def keygen(self, seed):
        pk, sk = bytearray(self.oracle._pk_size()), bytearray(self.oracle._sk_size())
        assert self.call("keygen", pk, sk, seed) == 0
        return bytes(pk), bytes(sk)

    def sign(self, sk, m, ctx=b"", rnd=None):
        sig = bytearray(self.oracle._sig_size())
        assert self.call("sign", sig, m or 0, len(m), ctx or 0, len(ctx), sk, rnd or 0) == 0
        return bytes(sig)

    def sign_internal(self, sk, m, rnd=None):
        sig, rounds = bytearray(self.oracle._sig_size()), bytearray(4)
        assert self.call("sign_internal", sig, m, len(m), sk, rnd or 0, rounds) == 0
        return bytes(sig), as_words(rounds)[0]

    def accepts(self, pk, m, sig, ctx=b""):
        return self.call("verify", sig, len(sig), m or 0, len(m), ctx or 0, len(ctx), pk) == 0


@cache
def keys(level, seed=bytes(32)):
    return oracle(level).key_derive(seed)


@cache
def signed(level, m=b"message"):
    return oracle(level).sign(keys(level)[1], m, deterministic=True)


def vectors(kind, level):
    return nist_cases(
        f"ml-dsa-{kind}", f"ML-DSA-{level}", "xi", "pk", "sk", "M", "ctx", "rnd", "sigma"
    )


def test_every_preset_is_covered():
    assert {"max", *OTHERS} == {*PRESETS}


@pytest.mark.parametrize(("preset", "level"), CASES)
def test_vectors(preset, level):
    check_vectors(preset, level, "auto")


@slow
@thorough
@pytest.mark.parametrize(("preset", "level"), CASES)
def test_vectors_in_the_small_form(preset, level):
    check_vectors(preset, level, "small")


def check_vectors(preset, level, form):
    scheme, sample = Scheme(level, preset, form=form), slice(None if preset == "max" else 1)
    for case in vectors("keygen", level)[sample]:
        assert scheme.keygen(case["xi"]) == (case["pk"], case["sk"]), case["id"]
    for case in sorted(vectors("siggen", level), key=lambda case: len(case["M"]))[sample]:
        sk, m, rnd = case["sk"], case["M"], None if case["deterministic"] else case["rnd"]
        if case["interface"] == "internal":
            assert scheme.sign_internal(sk, m, rnd)[0] == case["sigma"], case["id"]
        else:
            assert scheme.sign(sk, m, case["ctx"], rnd) == case["sigma"], case["id"]
    for case in sorted(vectors("sigver", level), key=lambda case: not case["valid"])[sample]:
        pk, m, sig = case["pk"], case["M"], case["sigma"]
        if case["interface"] == "internal":
            valid = scheme.call("verify_internal", sig, len(sig), m, len(m), pk) == 0
        else:
            valid = scheme.accepts(pk, m, sig, case["ctx"])
        assert valid == case["valid"], case["id"]


@pytest.mark.parametrize(("offset", "length", "context"), [(1, 0, 0), (2, 5000, 255), (3, 70, 1)])
@pytest.mark.parametrize("level", SETS)
@pytest.mark.parametrize("form", FORMS)
def test_random_inputs_in_unaligned_buffers(form, level, offset, length, context):
    scheme, draw = Scheme(level, form=form, offset=offset), random.Random(level + offset).randbytes
    seed, m, ctx, rnd = draw(32), draw(length), draw(context), draw(32)
    pk, sk = scheme.keygen(seed)
    assert (pk, sk) == keys(level, seed)
    assert scheme.oracle.verify(pk, m, scheme.sign(sk, m, ctx, rnd), ctx)
    theirs = scheme.oracle._sign_internal(sk, bytes([0, context]) + ctx + m, draw(32))
    assert scheme.accepts(pk, m, theirs, ctx)
    assert not scheme.accepts(pk, m + b"\0", theirs, ctx)
    assert not scheme.accepts(pk, m, theirs, ctx[1:] or b"x")


def test_a_long_context_is_refused():
    scheme, (pk, sk), ctx = Scheme(65), keys(65), bytes(256)
    sig = bytearray(len(signed(65)))
    assert scheme.call("sign", sig, b"m", 1, ctx, len(ctx), sk, 0) != 0
    assert not any(sig)
    # This would pass if the length were cut to a byte.
    assert not scheme.accepts(pk, b"m", signed(65, ctx + b"m"), ctx)


@pytest.mark.parametrize("level", SETS)
def test_malformed_signatures(level):
    scheme, pk, sig = Scheme(level), keys(level)[0], signed(level)
    omega, rows = scheme.oracle.omega, scheme.oracle.k
    head, places, ends = sig[: -omega - rows], list(sig[-omega - rows : -rows]), list(sig[-rows:])
    assert 2 <= ends[0] < ends[-1] < omega
    assert scheme.accepts(pk, b"message", head + bytes(places + ends))
    # The first three still stand for the same hints.
    malformed = {
        "out of order": [places[1], places[0], *places[2:], *ends],
        "repeated": [places[0], *places[:-1], *(end + 1 for end in ends)],
        "padding": [*places[:-1], 1, *ends],
        "a row ends before it starts": [*places, ends[0], ends[0] - 1, *ends[2:]],
        "one too many": [*range(omega), *[omega + 1] * rows],
        "far too many": [*range(omega), *[255] * rows],
    }
    for name, hints in malformed.items():
        assert not scheme.accepts(pk, b"message", head + bytes(hints)), name
        assert scheme.last.cycles < BEFORE_HASHING, f"{name}: only the hash caught it"
    for wrong in (b"", sig[:-1], sig + b"\0"):
        assert not scheme.accepts(pk, b"message", wrong)
    start = scheme.oracle.c_tilde_bytes
    assert not scheme.accepts(pk, b"message", sig[:start] + bytes(3) + sig[start + 3 :])
    assert scheme.last.cycles < BEFORE_HASHING, "only the hash caught a large z"


@pytest.mark.parametrize("form", FORMS)
def test_malformed_keys_stay_within_their_buffers(form):
    scheme, (pk, sk) = Scheme(65, form=form), keys(65)
    assert not scheme.accepts(b"\xff" * len(pk), b"message", signed(65))
    large_t0 = sk[:-416] + b"\xff" * 416
    assert not scheme.accepts(pk, b"message", scheme.sign(large_t0, b"message"))


def test_signing_gives_up(write):
    stubs = "int mldsa_make_r_of_two_65(void) { return 1; }"
    skipped = "ntt intt intt_of_product dot_half_65 pack_w1_65 unpack_y_65 sample_in_ball"
    stubs += "".join(f"void mldsa_{name}(void) {{}}" for name in skipped.split())
    stubs += "void pq_sponge_squeeze(void) {} void pq_sponge_absorb(void) {}"
    sig, rounds = bytearray(len(signed(65))), bytearray(4)
    result = machine("max", "compiled").call(
        write("never.c", stubs), "mldsa65_sign_internal", sig, b"m", 1, keys(65)[1], 0, rounds
    )
    assert result.value != 0
    assert not any(sig)
    assert as_words(rounds) == [1000]


def matrix_words(level, rho):
    """Every candidate for an entry of A, and every word of the streams that they come from."""
    words, scheme = set(), oracle(level)
    for row in range(scheme.k):
        for column in range(scheme.l):
            stream = hashlib.shake_128(rho + bytes([column, row])).digest(840)
            candidates = (stream[at : at + 3] for at in range(0, len(stream), 3))
            values = [int.from_bytes(each, "little") % 2**23 for each in candidates]
            words |= {*values, *as_words(stream), *packed_entry(values)}
    return words


def assert_nothing_secret(outcomes, public):
    """Two runs with different secrets may leave different words only where those are public."""
    first, second = (as_words(outcome.dead_stack) for outcome in outcomes)
    differing = {
        word for pair in zip(first, second, strict=True) if len({*pair}) > 1 for word in pair
    }
    assert [hex(word) for word in differing - public if word >> 24 != 0x80] == []
    assert first.count(0) > 2048, "the secrets were never on the part of the stack that was read"


def check_wiping(scheme):
    """Gives the outcomes of key generation, of a signature of one round, and of verification."""
    generated, signings = [], []
    public = {0, PAINT_WORD}
    for seed, m in ONE_ROUND.items():
        pk, sk = scheme.keygen(seed)
        assert (pk, sk) == keys(65, seed)
        generated.append(scheme.last)
        sig, rounds = scheme.sign_internal(sk, b"\0\0" + m)
        assert (sig, rounds) == (scheme.oracle.sign(sk, m, deterministic=True), 1)
        signings.append(scheme.last)
        public |= matrix_words(65, pk[:32]) | {*as_words(pk + sk[64:128] + sig)}
        public |= {*sig[-6:]}  # counts of hints
    assert_nothing_secret(generated, public)
    assert_nothing_secret(signings, public)
    assert scheme.accepts(pk, m, sig)
    return generated[0], signings[0], scheme.last


def check_stack_and_cycles(preset, cc):
    _, signing, verifying = outcomes = check_wiping(Scheme(65, preset, cc))
    assert len(signing.dead_stack) <= 72 * KIB
    assert len(verifying.dead_stack) <= 12 * KIB + INTERRUPT_FRAME_BYTES
    for outcome, most in zip(outcomes, CYCLES[preset], strict=True):
        assert outcome.cycles <= 1000 * most


def test_the_small_form_leaves_nothing_secret(cc):
    check_wiping(Scheme(65, cc=cc, form="small"))


def test_stack_and_cycles_on_max(cc):
    check_stack_and_cycles("max", cc)


@slow
@pytest.mark.parametrize("preset", ["rv32im", "pqvalue", "horcrux"])
def test_stack_and_cycles_in_software(preset):
    check_stack_and_cycles(preset, None)


@slow
def test_the_largest_set_runs_in_256_kib():
    small = Machine(Config.preset("max", ram_size="256K"), engine="model")
    sig = bytearray(len(signed(87)))
    assert small.call([], "mldsa87_sign", sig, b"message", 7, 0, 0, keys(87)[1], 0).value == 0
    assert sig == signed(87)


@slow
@pytest.mark.parametrize("small", [0, pytest.param(1, marks=thorough)])
def test_it_is_right_and_has_no_warnings_when_optimised_for_size(small, cc):
    folder = resources.FIRMWARE / "lib"
    sources = [folder / "mldsa/mldsa65.c", *folder.glob("mldsa/mldsa_*.c")]
    options = ["-Os", "-Wall", "-Wextra", "-Werror", *(f"-I{x}" for x in private_folders())]
    options.append(f"-DPQ_MLDSA_SMALL={small}")
    config, (pk, sk) = Config.preset("max"), keys(65)

    def run(name, *arguments):
        image = build_program(sources, config, find_compiler(cc), options=options, callee=name)
        assert call(engine_for(config, "compiled"), image, name, arguments).value == 0

    outputs = [bytearray(len(each)) for each in (pk, sk, signed(65))]
    run("mldsa65_keygen", *outputs[:2], bytes(32))
    run("mldsa65_sign", outputs[2], b"message", 7, 0, 0, sk, 0)
    assert outputs == [pk, sk, signed(65)]
    run("mldsa65_verify", signed(65), len(signed(65)), b"message", 7, 0, 0, pk)
