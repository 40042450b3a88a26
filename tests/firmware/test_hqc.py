"""<pqcore/hqc.h> against its published answers, and its decoders alone."""

import hashlib
import random
from itertools import product

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from firmware.caller import Caller, Core, Output, as_bytes, as_words
from firmware.host import on_host
from support import nist_cases, slow_unless

from pqcore import Config
from pqcore.bench.hqc_oracle import HQC
from pqcore.isa.rv32m import DIVIDE
from pqcore.reference.carryless import carryless_product
from pqcore.reference.hqc_codes import reed_muller

CT_BYTES = {"1": 4433, "3": 8978, "5": 14421}
ANSWER_HASHES = {
    "1": "c3f6ce304a00685e3aa356ef7cd81dbb35d985a1ff7123610bed9582e3638c1e",
    "3": "7dcb2b670d1e108c0d7dc0c88b466c63c121de5ac4f96fd2e868c7040065a4ff",
    "5": "e5066df4ec3dbe012d60a4a66ce5e0c2f1996d11af8a8eb66333f15b51095edb",
}
CYCLE_TARGETS = {"max": (55, 110, 260), "horcrux": (1200, 2300, 4500)}  # thousands, for HQC-1
MAX = Core("max")
slow = pytest.mark.slow


class Scheme:
    """On a core, or with none, on the host."""

    def __init__(self, level, core=None, **options):
        self.level, self.core, self.options, self.oracle = level, core, options, HQC[level]
        self.outcomes = []

    def call(self, function, sizes, *inputs):
        name, outputs = f"hqc{self.level}_v51_{function}", [bytearray(each) for each in sizes]
        if self.core:
            self.outcomes.append(self.core.call(name, *outputs, *inputs, **self.options))
        assert (self.outcomes[-1].value if self.core else on_host(name, *outputs, *inputs)) == 0
        return tuple(map(bytes, outputs))

    def keygen(self, seed):
        return self.call("keygen", (32 + (self.oracle.n + 7) // 8, 32), seed)

    def encaps(self, ek, m, salt):
        return self.call("encaps", (CT_BYTES[self.level], 32), ek, m, salt)

    def decaps(self, c, dk):
        return self.call("decaps", (32,), c, dk)[0]

    def exchange(self, seed):
        draw = random.Random(seed).randbytes
        dk, m, salt = draw(32), draw(self.oracle.message_bytes), draw(16)
        ek = self.oracle.keygen(dk)
        c, k = self.oracle.encaps(ek, m, salt)
        assert self.keygen(dk) == (ek, dk)
        assert self.encaps(ek, m, salt) == (c, k)
        assert self.decaps(c, dk) == k
        return c, dk


class Drbg:
    """NIST's AES-256 CTR generator."""

    def __init__(self, seed):
        self.key, self.counter = bytes(32), 0
        self._update(seed)

    def _blocks(self, length):
        first = ((self.counter + 1) % 2**128).to_bytes(16, "big")
        self.counter += -(-length // 16)
        return Cipher(algorithms.AES(self.key), modes.CTR(first)).encryptor().update(bytes(length))

    def _update(self, given):
        mixed = bytes(a ^ b for a, b in zip(self._blocks(48), given, strict=True))
        self.key, self.counter = mixed[:32], int.from_bytes(mixed[32:], "big")

    def draw(self, length):
        drawn = self._blocks(length)
        self._update(bytes(48))
        return drawn


def flipped(content, bit):
    return (int.from_bytes(content, "little") ^ 1 << bit).to_bytes(len(content), "little")


@pytest.mark.parametrize("level", slow_unless(["1"], HQC))
def test_the_host_build_gives_the_published_answer_file(level):
    scheme, seeds, text = Scheme(level), Drbg(bytes(range(48))), f"# HQC-{level}\n\n"
    for count in range(100):
        draw = Drbg(seed := seeds.draw(48)).draw
        ek, dk = scheme.keygen(draw(32))
        c, k = scheme.encaps(ek, draw(scheme.oracle.message_bytes), draw(16))
        assert scheme.decaps(c, dk) == k
        fields = {"seed": seed, "pk": ek, "sk": dk, "ct": c, "ss": k}.items()
        text += (
            f"count = {count}\n" + "".join(f"{a} = {b.hex().upper()}\n" for a, b in fields) + "\n"
        )
    assert hashlib.sha256(text.encode()).hexdigest() == ANSWER_HASHES[level]


@slow
@pytest.mark.parametrize(
    ("preset", "level"),
    [
        *product(["max"], HQC),
        *product(["horcrux"], "13"),
        pytest.param("horcrux", "5", marks=pytest.mark.thorough),
    ],
)
def test_vectors(preset, level):
    scheme, fields = Scheme(level, Core(preset)), ("seed_kem", "m", "salt", "ek", "dk", "c", "k")
    cases = nist_cases("hqc-5.1", f"HQC-{level}", *fields)
    for case in cases if level == "1" else cases[:1]:
        if "ek" in case:
            assert scheme.keygen(case["seed_kem"]) == (case["ek"], case["dk"])
            assert scheme.encaps(case["ek"], case["m"], case["salt"]) == (case["c"], case["k"])
        assert scheme.decaps(case["c"], case["dk"]) == case["k"]


@pytest.mark.parametrize("preset", CYCLE_TARGETS)
def test_cycles_and_stack(preset, cc):
    scheme = Scheme("1", Core(preset, cc))
    scheme.exchange(preset)
    for outcome, most in zip(scheme.outcomes, CYCLE_TARGETS[preset], strict=True):
        assert outcome.cycles <= 1000 * most
        assert len(outcome.dead_stack) < 23 * 1024


@slow
def test_unaligned_buffers_in_plain_software():
    Scheme("1", Core("rv32im"), offset=1).exchange(0)


@slow
@pytest.mark.parametrize("level", HQC)
def test_the_extension_on_a_single_issue_core(level):
    scheme = Scheme(level, Core("small", added=("hqc",)), offset=3)
    scheme.exchange(level)
    assert level != "1" or scheme.outcomes[0].cycles < 100_000


@pytest.mark.parametrize(("level", "core"), [*product(HQC, [None]), ("1", MAX)], ids=str)
def test_damage_anywhere_gives_the_rejection_key(level, core):
    scheme = Scheme(level, core)
    c, dk = scheme.exchange(level)
    n = scheme.oracle.n
    bits = (0, 31, n - 1, n, 8 * ((n + 7) // 8), 8 * (len(c) - 16) - 1, 8 * len(c) - 1)
    # The comparison goes by words, so the last has a word that differs in its sign and elsewhere.
    for damaged in (*(flipped(c, bit) for bit in bits), flipped(flipped(c, 31), 0)):
        assert scheme.decaps(damaged, dk) == scheme.oracle.rejection_key(dk, damaged)


def trace_of(caller, name, *arguments):
    """The cycle, PC and address of every instruction."""
    digest, words = hashlib.sha256(), set()

    def observe(record):
        digest.update(b"%d %d %d," % (record.cycle, record.pc, record.address))
        words.add(record.word)

    caller(name, *arguments, observer=observe)
    assert not any(word & each.mask == each.match for each in DIVIDE for word in words)
    return digest.digest()


@slow
@pytest.mark.parametrize("preset", ["horcrux", "max"])
def test_a_damaged_ciphertext_takes_the_same_time_and_leaves_the_same_stack(preset, cc):
    c, dk = Scheme("1").exchange(0)
    scheme, noise = Scheme("1", Core(preset, cc)), bytes(len(c))
    assert (
        scheme.decaps(noise, dk) == scheme.oracle.rejection_key(dk, noise) != scheme.decaps(c, dk)
    )
    damaged, whole = scheme.outcomes
    assert (damaged.cycles, damaged.dead_stack) == (whole.cycles, whole.dead_stack)


@slow
@pytest.mark.parametrize("preset", ["max", "mid"])
def test_decapsulation_has_one_trace(preset, cc):
    """Software's two long loops are left out here, to save time, and traced alone below."""
    stubs = """void hqc_multiply(uint32_t *out, const uint32_t *a) { memcpy(out, a, 2256); memset(out + 564, 0, 2256); }
        void hqc_add_entries(void) {}"""
    caller = Caller(Config.preset(preset), ["hqc1_v51_decaps"], "compiled", cc, source=stubs)
    ciphertexts = bytes(4433), random.Random(0).randbytes(4433)  # with no errors, and far too many
    assert (
        len({trace_of(caller, "hqc1_v51_decaps", Output(32), c, bytes(32)) for c in ciphertexts})
        == 1
    )


@pytest.mark.parametrize("preset", slow_unless(["horcrux"], ["horcrux", "rv32im", "max"]))
def test_the_long_loops_have_one_trace(preset, cc):
    source = """void hqc_multiply(void *, void *, void *, int, void *), hqc_flip_bits(void *, int, void *, int, void *);
        void both(void *out, void *a, void *b, void *positions) {
            static uint32_t scratch[264];
            hqc_multiply(out, a, b, 3, scratch);
            hqc_flip_bits(out, 6, positions, 4, scratch);
        }"""
    caller, traces = Caller(Config.preset(preset), ["both"], "model", cc, source=source), set()
    for rng in map(random.Random, range(3)):
        positions = as_bytes(rng.sample(range(6 * 384), 4))
        traces.add(
            trace_of(caller, "both", Output(288), rng.randbytes(144), rng.randbytes(144), positions)
        )
    assert len(traces) == 1


def with_errors(codeword, count, rng):
    received = bytearray(codeword)
    for at in rng.sample(range(len(codeword)), count):
        received[at] ^= rng.randrange(1, 256)
    return bytes(received)


@pytest.mark.parametrize("preset", ["rv32im", "max"])
@pytest.mark.parametrize("level", slow_unless(["1"], HQC))
def test_reed_solomon_from_no_errors_to_the_limit(level, preset):
    code, rng, cycles = HQC[level], random.Random(level), set()
    for count, attempt in product(range(code.correctable + 1), range(30)):
        message, out = rng.randbytes(code.message_bytes), bytearray(code.message_bytes)
        arguments = (
            out,
            with_errors(code.reed_solomon(message), count, rng),
            len(out),
            code.correctable,
        )
        if attempt:
            on_host("hqc_reed_solomon_decode", *arguments)
        else:
            cycles.add(Core(preset).call("hqc_reed_solomon_decode", *arguments).cycles)
        assert out == message, count
    assert len(cycles) == 1


@pytest.mark.parametrize("preset", ["rv32im", "max"])
@pytest.mark.parametrize("copies", [3, 5])
def test_reed_muller_from_no_errors_to_the_limit(copies, preset):
    rng, limit = random.Random(copies), 32 * copies - 1
    sent, received = bytes([*range(256)]), b""
    for index, byte in enumerate(sent):
        block = int.from_bytes(reed_muller(byte) * copies, "little")
        errors = rng.sample(range(128 * copies), min(index, limit))
        received += (block ^ sum(1 << each for each in errors)).to_bytes(16 * copies, "little")
    out = bytearray(len(sent))
    Core(preset).call("hqc_reed_muller_decode", out, received, len(sent), copies)
    assert out == sent


@pytest.mark.parametrize("call", [on_host, MAX.call], ids=["host", "max"])
def test_reed_muller_breaks_a_tie_towards_the_smaller_byte(call):
    a, b = (int.from_bytes(reed_muller(each), "little") for each in (0x85, 0x06))
    differing = [bit for bit in range(128) if (a ^ b) >> bit & 1]
    between = a ^ sum(1 << bit for bit in random.Random(0).sample(differing, 32))
    out = bytearray(2)
    call("hqc_reed_muller_decode", out, between.to_bytes(16, "little") * 6, 2, 3)
    assert out == b"\x85\x85"


@pytest.mark.parametrize(
    "core",
    [Core("rv32im"), Core("horcrux"), MAX, Core("rv32im", added=("zbkc",), engine="model")],
    ids=str,
)
def test_products_of_blocks(core):
    for blocks, factors in (
        (2, [b"\xff" * 96] * 2),
        (5, [random.Random(n).randbytes(240) for n in (1, 2)]),
    ):
        out, scratch = bytearray(96 * blocks), bytearray(96 * (blocks + 8))
        core.call("hqc_multiply", out, *factors, blocks, scratch)
        a, b = (int.from_bytes(each, "little") for each in factors)
        assert int.from_bytes(out, "little") == carryless_product(a, b)


def test_every_position_can_be_flipped():
    f, positions = bytearray(151 * 48), range(57637)
    on_host(
        "hqc_flip_bits", f, 151, as_bytes(positions), len(positions), bytearray(52 * len(positions))
    )
    assert as_words(f) == [2**32 - 1] * 1801 + [31] + [0] * 10
