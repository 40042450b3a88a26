"""<pqcore/slhdsa.h> against NIST's vectors and the slh-dsa package."""

import hashlib
import random
from functools import cache

import pytest
from firmware.caller import INTERRUPT_FRAME_BYTES, PAINT_WORD, Core, as_words
from firmware.host import on_host
from support import nist_cases, slow_unless

from pqcore.bench.schemes import SETS, SLHDSA_SIZES
from pqcore.bench.slhdsa_oracle import SlhDsa

NAMES = SETS["slhdsa"]
SIG_BYTES = dict(zip(NAMES, 2 * (17088, 7856, 35664, 16224, 49856, 29792), strict=True))
STACK_BYTES = {"shake": 4096, "sha2": 5120}
STACK_BYTES_OF_SET = {"sha2_256s": 5184}  # it has the tallest trees
slow = pytest.mark.slow


class Scheme:
    """On a core, or with none, on the host."""

    def __init__(self, name, core=None, **options):
        self.name, self.core, self.options, self.oracle = name, core, options, SlhDsa(name)
        self.outcomes = []

    def call(self, function, *arguments):
        name = f"slhdsa_{self.oracle.full_name}_{function}"
        if self.core is None:
            return on_host(name, *arguments)
        outcome = self.core.call(name, *arguments, **self.options)
        most = STACK_BYTES_OF_SET.get(self.oracle.full_name, STACK_BYTES[name.split("_")[1]])
        assert len(outcome.dead_stack) <= most + INTERRUPT_FRAME_BYTES
        self.outcomes.append(outcome)
        return outcome.value

    def keygen(self, seed):
        pk, sk = bytearray(2 * self.oracle.n), bytearray(4 * self.oracle.n)
        assert self.call("keygen", pk, sk, seed) == 0
        return bytes(pk), bytes(sk)

    def sign(self, sk, m, ctx=b"", rnd=None):
        """With no `ctx`, by the internal interface."""
        sig, message = bytearray(SIG_BYTES[self.name]), self._message(m, ctx)
        assert self.call("sign" + "_internal" * (ctx is None), sig, *message, sk, rnd or 0) == 0
        return bytes(sig)

    def accepts(self, pk, m, sig, ctx=b""):
        function = "verify" + "_internal" * (ctx is None)
        return self.call(function, sig, len(sig), *self._message(m, ctx), pk) == 0

    def _message(self, m, ctx):
        return [x for each in (m, ctx) if each is not None for x in (each or 0, len(each))]

    def cases(self, kind):
        fields = ("SK_seed", "SK_prf", "PK_seed", "pk", "sk", "M", "ctx", "addrnd", "SIG")
        family, size = self.oracle.full_name.split("_")
        cases = nist_cases(f"slh-dsa-{kind}", f"SLH-DSA-{family.upper()}-{size}", *fields)
        return [
            case | {"ctx": None} if case.get("interface") == "internal" else case for case in cases
        ]

    def check_keygen(self, count=None):
        for case in self.cases("keygen")[:count]:
            seed = case["SK_seed"] + case["SK_prf"] + case["PK_seed"]
            assert self.keygen(seed) == (case["pk"], case["sk"])

    def check_signing(self, count=None):
        for case in self.cases("siggen")[:count]:
            assert self.sign(case["sk"], case["M"], case["ctx"], case.get("addrnd")) == case["SIG"]


@cache
def signed(name):
    oracle = SlhDsa(name)
    pk, sk = oracle.keygen(bytes(range(3 * oracle.n)))
    return pk, sk, oracle.sign(sk, b"message")


@pytest.mark.parametrize("name", slow_unless(["128f", "256s"], SLHDSA_SIZES))
def test_verification_vectors(name):
    scheme = Scheme(name, Core("max"))
    for case in scheme.cases("sigver"):
        assert scheme.accepts(case["pk"], case["M"], case["SIG"], case["ctx"]) == case["valid"]


@slow
@pytest.mark.parametrize("name", ["128f", pytest.param("192f", marks=pytest.mark.thorough), "256f"])
def test_key_generation_and_signing_vectors(name):
    """The host build takes the others."""
    Scheme(name, Core("max")).check_keygen()
    if name != "256f":
        Scheme(name, Core("max")).check_signing(1)


@pytest.mark.parametrize("name", slow_unless(["128f", "sha2_128f", "sha2_192f"], NAMES))
def test_the_software_back_end_on_the_host(name):
    Scheme(name).check_keygen()
    Scheme(name).check_signing(None if name.endswith("f") else 1)


def test_cycles_secrets_and_the_package_on_max(cc):
    scheme, (pk, sk, sig) = Scheme("128f", Core("max", cc)), signed("128f")
    assert scheme.keygen(sk[:48]) == (pk, sk)
    assert scheme.sign(sk, b"message") == sig
    assert scheme.accepts(pk, b"message", sig)
    for outcome, most in zip(scheme.outcomes, (165_000, 4_300_000, 300_000), strict=True):
        assert outcome.cycles <= most
        assert {*as_words(sk[:32])}.isdisjoint(as_words(outcome.dead_stack))

    scheme.keygen(bytes(32) + sk[32:48])
    first, second = scheme.outcomes[0], scheme.outcomes[-1]
    assert first.cycles == second.cycles
    roots = {*as_words(pk), *as_words(scheme.oracle.keygen(bytes(32) + sk[32:48])[0]), PAINT_WORD}
    stacks = zip(as_words(first.dead_stack), as_words(second.dead_stack), strict=True)
    assert {a for a, b in stacks if a != b} <= roots


@slow
def test_cycles_and_secrets_on_a_narrow_unit():
    scheme, (pk, sk, sig) = Scheme("128f", Core("small")), signed("128f")
    assert scheme.keygen(sk[:48]) == (pk, sk)
    assert scheme.accepts(pk, b"message", sig)
    keygen, verify = scheme.outcomes
    assert verify.cycles <= 3_000_000
    assert {*as_words(sk[:32])}.isdisjoint(as_words(keygen.dead_stack))


@slow
def test_a_hedged_signature_in_unaligned_buffers():
    scheme, draw = Scheme("128f", Core("max"), offset=3), random.Random(0).randbytes
    seed, m, ctx = draw(48), draw(3000), draw(255)
    pk, sk = scheme.keygen(seed)
    assert (pk, sk) == scheme.oracle.keygen(seed)
    sig = scheme.sign(sk, m, ctx, draw(16))
    assert scheme.oracle.verify(pk, m, sig, ctx) and sig != scheme.oracle.sign(sk, m, ctx)
    assert scheme.accepts(pk, m, sig, ctx)


@slow
def test_a_sha2_set_in_plain_software(cc):
    scheme, (pk, _, sig) = Scheme("sha2_128f", Core("rv32im", cc), offset=1), signed("sha2_128f")
    assert scheme.accepts(pk, b"message", sig)
    assert scheme.outcomes[0].cycles <= 25_000_000


@slow
@pytest.mark.parametrize(
    "name", [pytest.param(x, marks=[pytest.mark.thorough] * (x != "128f")) for x in SLHDSA_SIZES]
)
def test_the_sha2_sets_on_the_core(name):
    """The host's build signs, since a signature takes the core a billion cycles or more."""
    host, scheme = Scheme(f"sha2_{name}"), Scheme(f"sha2_{name}", Core("rv32im"))
    n = host.oracle.n
    pk, sk = host.keygen(seed := bytes(range(3 * n)))
    sig = host.sign(sk, b"message", b"context", bytes(n))
    assert host.oracle.verify(pk, b"message", sig, b"context")
    assert scheme.accepts(pk, b"message", sig, b"context")
    if name == "128f":
        assert not scheme.accepts(pk, b"massage", sig, b"context")
        assert scheme.keygen(seed) == (pk, sk)
        scheme.keygen(bytes(2 * n) + seed[2 * n :])
        assert scheme.outcomes[-1].cycles == scheme.outcomes[-2].cycles


def test_bad_input():
    scheme, (pk, sk, sig), ctx = Scheme("128f", Core("max"), offset=1), signed("128f"), bytes(256)
    assert scheme.accepts(pk, b"", scheme.oracle.sign(sk, b""))
    untouched = bytearray(len(sig))
    assert scheme.call("sign", untouched, b"m", 1, ctx, len(ctx), sk, 0) != 0 and not any(untouched)
    assert not scheme.accepts(pk, b"m", scheme.oracle.sign(sk, ctx + b"m"), ctx)
    for wrong in (b"", sig[:-1], sig + b"\0", sig[:-1] + bytes([sig[-1] ^ 1]), b"\xff" * len(sig)):
        assert not scheme.accepts(pk, b"message", wrong)
    assert not scheme.accepts(pk[:-1] + bytes([pk[-1] ^ 128]), b"message", sig)


@pytest.mark.parametrize("n", [16, 24, 32])
@pytest.mark.parametrize("preset", slow_unless(["rv32im"], ["rv32im", "horcrux", "small", "max"]))
def test_the_short_hashes(preset, n):
    draw = random.Random(n).randbytes
    prefix, value = draw(n + 31) + b"\0", draw(2 * n)

    def ours(name, *arguments):
        out = bytearray(n)
        outcome = Core(preset).call(f"slhdsa_hash_{name}{n}", out, prefix, *arguments)
        assert name == "node" or {*as_words(value)}.isdisjoint(as_words(outcome.dead_stack))
        return out

    def chain(x, steps):
        for step in steps:
            x = hashlib.shake_256(prefix[:-1] + bytes([step]) + x).digest(n)
        return x

    as_prf = prefix[: n + 19] + bytes([prefix[n + 19] ^ 5]) + prefix[n + 20 :]
    secret = hashlib.shake_256(as_prf + value[:n]).digest(n)
    assert ours("node", value) == hashlib.shake_256(prefix + value).digest(n)
    for end in (0, 2):
        assert ours("chain", value, 13, 13 + end) == chain(value[:n], range(13, 13 + end))
        assert ours("secret", value, end) == chain(secret, range(end))


def test_a_chain_on_horcrux_leaves_room_within_its_target():
    """Key generation is 280 of these and 47 more permutations, and may take 44 million cycles."""
    chain = Core("horcrux").call("slhdsa_hash_secret16", bytearray(16), bytes(48), bytes(16), 15)
    assert 283 * chain.cycles <= 43_000_000
    assert Core("horcrux").call("pq_keccak_f1600", bytearray(200)).cycles <= 8900
