"""The contracts of the permutation, the sponge and SLH-DSA's short hashes."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.primitives.contract import Buffer, Contract, Word, read, written
from pqcore.primitives.keccak.function import permutation
from pqcore.reference.keccak import ADDRESS_BYTES, CHAIN_VALUE_BYTES, STATE_BYTES, permuted

Values = list[int]

_BYTES = 400  # into and out of a sponge: over two blocks
# Each is a length, a split and a strength. The input, or its first part, ends beside a block's end.
_EDGES = [
    *((0, 0, 128), (167, 167, 128), (169, 168, 128), (136, 136, 256), (135, 1, 256)),
    *((64, 32, 512), (71, 33, 512), (144, 72, 512)),
]
_TYPE_LAST_BYTE, _TO_PRF, _LAST_STEP = 19, 5, 15


def contracts() -> Iterator[Contract]:
    state = read("words", "uint32_t", 8, STATE_BYTES)
    yield Contract(
        "pq_keccak_f1600",
        "Keccak-f[1600], in place",
        [replace(state, gives=state.takes)],
        lambda state: (permuted(bytes(state)),),
        generator=permutation,
        header="sponge.h",
    )
    sponge = Contract(
        "pq_sponge",
        "The sponge under SHA-3 and every scheme",
        [
            *(written("out", "uint8_t", 8, _BYTES), read("in", "uint8_t", 8, _BYTES)),
            *(Word("length", [_BYTES]), Word("split", range(_BYTES)), Word("strength", [128, 256])),
        ],
        _hash,
        more_cases=lambda random: ((list(random.randbytes(_BYTES)), *each) for each in _EDGES),
        header="sponge.h",
        suffixes=[
            *("_start", "_absorb", "_finish", "_squeeze", "_block"),
            *("_poll", "_pause", "_resume", "_end", "_stack_bytes"),
        ],
        caller="check_sponge",
    )
    yield sponge
    yield replace(
        sponge,
        name="pq_keccak",
        summary="Saves and restores whatever state a sponge keeps in a unit",
        header="pqcore/sha3.h",
        suffixes=["_save", "_restore"],
    )
    hashes = [f"_{kind}{n}" for kind in ("node", "chain", "secret") for n in CHAIN_VALUE_BYTES]
    yield Contract(
        "slhdsa_hash",
        "SLH-DSA's short hashes",
        [
            written("out", "uint8_t", 8, 96),
            *(read(name, "uint8_t", 8, 64) for name in ("prefix", "in")),
            *(Word("n", CHAIN_VALUE_BYTES), Word("first", range(3)), Word("end", range(2, 4))),
            Word("in_place", [0, 1]),
        ],
        _short_hashes,
        more_cases=lambda random: (
            (*(list(random.randbytes(64)) for _ in range(2)), n, *rest)
            for n in CHAIN_VALUE_BYTES
            for rest in ((0, 0, 0), (1, 1, 1), (14, 15, 1))  # a chain has up to 15 steps
        ),
        header="slhdsa_hash.h",
        suffixes=["_begin", "_end", *hashes],
        caller="check_slhdsa_hash",
    )
    most = _chain_count(largest := max(CHAIN_VALUE_BYTES))
    yield Contract(
        "slhdsa_wots",
        "All the chains of a WOTS+ key",
        [
            *(written(name, "uint8_t", 8, most * largest) for name in ("values", "ends")),
            *(read("prefix", "uint8_t", 8, 64), read("seed", "uint8_t", 8, largest)),
            Buffer("digits", "uint8_t", 8, most + 1, takes=[Bounds(0, _LAST_STEP)]),
            *(Word("n", CHAIN_VALUE_BYTES), Word("in_place", [0, 1])),
        ],
        _chains,
        more_cases=lambda random: (
            (*(list(random.randbytes(size)) for size in (64, largest)), digits, n, 0)
            for n in CHAIN_VALUE_BYTES
            for digits in [random.choices(range(_LAST_STEP + 1), k=most + 1)]
        ),
        max_cycles=40_000_000,
        header="slhdsa_hash.h",
        suffixes=[f"_{part}{n}" for part in ("start", "finish") for n in CHAIN_VALUE_BYTES],
        caller="check_slhdsa_wots",
    )


def _hash(data: Values, length: int, split: int, strength: int) -> tuple[bytes]:
    message = bytes(data[:length])
    if strength == 512:
        return (hashlib.sha3_512(message).digest(),)
    return ((hashlib.shake_128 if strength == 128 else hashlib.shake_256)(message).digest(_BYTES),)


def _hashed(prefix: bytes | bytearray, value: bytes) -> bytes:
    return hashlib.shake_256(prefix + value).digest(len(prefix) - ADDRESS_BYTES)


def _walk(prefix: bytes, value: bytes, steps: range) -> bytes:
    for step in steps:
        value = _hashed(prefix[:-1] + bytes([step]), value)
    return value


def _secret(prefix: bytes, seed: bytes) -> bytes:
    for_prf = bytearray(prefix)
    for_prf[len(seed) + _TYPE_LAST_BYTE] ^= _TO_PRF
    return _hashed(for_prf, seed)


def _short_hashes(
    given: Values, data: Values, n: int, first: int, end: int, in_place: int
) -> tuple[bytes]:
    prefix, value = bytes(given[: n + ADDRESS_BYTES - 4]) + bytes(4), bytes(data[:n])
    node, chain = _hashed(prefix, bytes(data[: 2 * n])), _walk(prefix, value, range(first, end))
    return (node + chain + _walk(prefix, _secret(prefix, value), range(end)),)


def _chain_count(n: int) -> int:
    return 2 * n + 3


def _chains(
    given: Values, seed: Values, digits: Values, n: int, in_place: int
) -> tuple[bytes, bytes]:
    values = ends = b""
    for index, digit in enumerate(digits[: _chain_count(n)]):
        prefix = bytes(given[: n + ADDRESS_BYTES - 8]) + index.to_bytes(4, "big") + bytes(4)
        value = _walk(prefix, _secret(prefix, bytes(seed[:n])), range(digit))
        values, ends = values + value, ends + _walk(prefix, value, range(digit, _LAST_STEP))
    return values, ends
