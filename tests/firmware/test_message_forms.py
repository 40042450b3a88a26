"""Streamed messages, external mu and pre-hashing, against other implementations both ways."""

import hashlib
import random

import pytest
import slhdsa
from cryptography.hazmat.primitives.asymmetric import mldsa
from dilithium_py import ml_dsa
from firmware.caller import Caller, Core, Output
from firmware.host import on_host
from support import presets, slow_unless

from pqcore import Config, PqcoreError

LEVELS = pytest.mark.parametrize("level", slow_unless([65], [44, 65, 87]))
SIG_BYTES = {44: 2420, 65: 3309, 87: 4627}
MAX, SEED, UNKNOWN_HASH = Core("max"), bytes(range(32)), 2
# By the last number of each one's object identifier, as NIST's register has them.
HASHES = dict(enumerate(["sha256", "sha384", "sha512", "sha224", "sha512_224", "sha512_256"], 1))
HASHES |= dict(enumerate(["sha3_224", "sha3_256", "sha3_384", "sha3_512"], 7))
HASHES |= {11: "shake_128", 12: "shake_256"}

STREAM = """#include <pqcore/mldsa.h>
    int stream(uint8_t *mu, const uint8_t *pk, const uint8_t *ctx, size_t ctxlen, const uint8_t *m,
               size_t piece, size_t count) {
        mldsa_mu_context context;
        mldsaLEVEL_mu_init(&context, pk, ctx, ctxlen);
        while (count--) mldsa_mu_update(&context, m, piece);
        mldsa_mu_final(&context, mu);
        return 0;
    }
    void pq_fatal(const char *message) { *(volatile char *)0 = *message; for (;;); }"""


def streamer(preset, level, cc=None):
    source = STREAM.replace("LEVEL", str(level))
    caller = Caller(Config.preset(preset), ["stream"], "compiled", cc, source=source)
    return lambda pk, ctx, piece, count: caller(
        "stream", Output(64), pk, ctx, len(ctx), piece, len(piece), count
    )


def digest_of(number, message):
    length = {11: [32], 12: [64]}.get(number, [])
    return hashlib.new(HASHES[number], message).digest(*length)


def check_streaming(preset, level):
    core, key = Core(preset), getattr(mldsa, f"MLDSA{level}PrivateKey").from_seed_bytes(SEED)
    pk, sk = getattr(ml_dsa, f"ML_DSA_{level}").key_derive(SEED)
    piece, context = random.Random(level).randbytes(101), bytes(255)
    (mu,) = streamer(preset, level)(pk, context, piece, 3).outputs

    theirs = key.sign(3 * piece, context)
    assert core.call(f"mldsa{level}_verify_mu", theirs, len(theirs), mu, pk, offset=1).value == 0
    assert core.call(f"mldsa{level}_verify_mu", theirs, len(theirs), mu[::-1], pk).value == 1
    (ours,) = core.call(
        f"mldsa{level}_sign_mu", Output(len(theirs)), mu, sk, SEED, offset=3
    ).outputs
    key.public_key().verify(ours, 3 * piece, context)
    key.public_key().verify_mu(ours, mu)


@LEVELS
def test_a_streamed_message_with_cryptography(level):
    check_streaming("max", level)


@pytest.mark.thorough
@pytest.mark.parametrize("preset", presets(quick=[]))
def test_the_same_on_every_preset(preset):
    check_streaming(preset, 44)


@pytest.mark.slow
def test_a_mebibyte_in_pieces_is_quick_and_takes_no_more_ram(cc):
    key, piece = mldsa.MLDSA65PrivateKey.from_seed_bytes(SEED), random.Random(0).randbytes(4096)
    pk, stream = key.public_key().public_bytes_raw(), streamer("max", 65, cc)
    short, long = (stream(pk, b"", piece, count) for count in (1, 256))
    signature = key.sign(256 * piece)
    verified = Core("max", cc).call("mldsa65_verify_mu", signature, 3309, long.outputs[0], pk)
    assert verified.value == 0 and long.cycles + verified.cycles <= 1_600_000
    assert len(long.dead_stack) == len(short.dead_stack)


def test_a_stream_with_too_long_a_context_cannot_go_on():
    assert MAX.call("mldsa65_mu_init", Output(224), bytes(1952), bytes(256), 256).value == 1
    with pytest.raises(PqcoreError, match="in pq_fatal"):
        streamer("max", 65)(bytes(1952), bytes(256), b"m", 1)


@LEVELS
def test_hash_mldsa(level):
    oracle = getattr(ml_dsa, f"HASH_ML_DSA_{level}_WITH_SHA512")
    pk, sk = oracle.key_derive(SEED)

    def sign(digest, number, context=b"ctx"):
        arguments = (Output(SIG_BYTES[level]), digest, number, context, len(context), sk, 0)
        return MAX.call(f"mldsa{level}_sign_hash", *arguments, offset=1)

    def verify(sig, digest, number, context=b"ctx"):
        arguments = (sig, len(sig), digest, number, context, len(context), pk)
        return MAX.call(f"mldsa{level}_verify_hash", *arguments).value

    digest, theirs = digest_of(3, b"m"), oracle.sign(sk, b"m", b"ctx", deterministic=True)
    assert sign(digest, 3).outputs == [theirs] and verify(theirs, digest, 3) == 0
    assert verify(theirs, digest, 10) == verify(theirs, digest, 3, b"") == 1
    assert MAX.call(f"mldsa{level}_verify", theirs, len(theirs), digest, 64, b"ctx", 3, pk).value

    for number in HASHES if level == 65 else ():
        digest = digest_of(number, b"m")
        whole = b"\1\3ctx" + bytes.fromhex(f"06096086480165030402{number:02x}") + digest
        assert oracle._verify_internal(pk, whole, sign(digest, number).outputs[0])

    for number, context, status in [
        *((n, b"", UNKNOWN_HASH) for n in (0, 13, -1, -2)),
        (3, bytes(256), 1),
    ]:
        refused = sign(bytes(64), number, context)
        assert (refused.value, len({*refused.outputs[0]})) == (status, 1)  # it is not written
        assert verify(theirs, bytes(64), number, context) == status


@pytest.mark.parametrize(
    ("name", "number"),
    slow_unless([("sha2_128f", 1)], [("sha2_128f", 1), ("shake_128f", 11), ("sha2_192f", 3)]),
)
def test_hash_slhdsa(name, number):
    """The package picks that hash for each of these sets."""
    parameters = getattr(slhdsa, name)
    pk, sk = bytearray(2 * parameters.n), bytearray(4 * parameters.n)
    on_host(f"slhdsa_{name}_keygen", pk, sk, bytes(range(3 * parameters.n)))
    theirs = slhdsa.SecretKey.from_digest(bytes(sk), parameters).sign_hash(b"m", ctx=b"ctx")
    ours, digest = bytearray(len(theirs)), digest_of(number, b"m")
    assert on_host(f"slhdsa_{name}_sign_hash", ours, digest, number, b"ctx", 3, sk, None) == 0
    assert ours == theirs

    def verify(digest, number):
        arguments = (ours, len(ours), digest, number, b"ctx", 3, pk)
        function = f"slhdsa_{name}_verify_hash"
        return (
            MAX.call(function, *arguments).value
            if "shake" in name
            else on_host(function, *arguments)
        )

    assert [verify(digest, number), verify(digest[::-1], number), verify(digest, 13)] == [0, 1, 2]
