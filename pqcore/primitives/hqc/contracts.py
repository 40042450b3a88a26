"""The contracts of HQC's arithmetic. A polynomial over GF(2) is a whole number of blocks."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.ops import WORD_BITS
from pqcore.primitives.contract import Buffer, Contract, Word, read, written
from pqcore.primitives.hqc.block_product import BLOCK_WORDS, block_product
from pqcore.reference.carryless import carryless_product
from pqcore.reference.hqc_codes import (
    nearest_reed_muller,
    reed_muller,
    reed_solomon,
    reed_solomon_generator,
)

Values = list[int]

_BLOCK_BITS = WORD_BITS * BLOCK_WORDS
# What HQC-1, -3 and -5 pass. The two are varied one at a time, since the work is their product.
BLOCKS, WEIGHTS = (47, 94, 151), (67, 76, 101, 114, 132, 150)
SPARSE_SIZES = ((17669, 76), (35851, 114), (57637, 150))  # n, and the larger weight
CODE_SIZES = ((16, 15), (24, 16), (32, 29))  # a message's bytes, and the errors that are corrected

_contract = partial(Contract, header="hqc_primitives.h")


def contracts() -> Iterator[Contract]:
    yield _contract(
        "hqc_block_product",
        "The product of two blocks",
        _product_of(1),
        _product,
        generator=block_product,
    )
    # The products of HQC-3 and -5 would take minutes on the model.
    yield replace(_multiply(2), other_sizes=[_multiply(each) for each in (3, 4, 5, BLOCKS[0])])
    sizes = [*((blocks, 7) for blocks in BLOCKS), *((3, weight) for weight in WEIGHTS)]
    flip = replace(_flip_bits(3, 7), other_sizes=[_flip_bits(*each) for each in sizes])
    yield flip
    summary = "The inner loop of hqc_flip_bits"
    yield replace(flip, name="hqc_add_entries", summary=summary, caller=flip.name)
    others = [_sparse_product(*each) for each in SPARSE_SIZES]
    yield replace(_sparse_product(SPARSE_SIZES[0][0], 7), other_sizes=others)
    yield replace(
        _reed_solomon(*CODE_SIZES[0]), other_sizes=[_reed_solomon(*x) for x in CODE_SIZES]
    )
    yield replace(_reed_muller(3), other_sizes=[_reed_muller(5)])


def _multiply(blocks: int) -> Contract:
    scratch = written("scratch", "uint32_t", _BLOCK_BITS, 2 * (blocks + 8))
    return _contract(
        "hqc_multiply",
        "The product of two polynomials",
        [*_product_of(blocks), Word("blocks", [blocks]), scratch],
        lambda a, b, blocks: (*_product(a, b), None),
        max_cycles=30_000_000,  # enough for the schoolbook method
    )


def _flip_bits(blocks: int, weight: int) -> Contract:
    f, last = read("f", "uint32_t", WORD_BITS, blocks * BLOCK_WORDS), blocks * _BLOCK_BITS - 1

    def flipped(f: Values, blocks: int, positions: Values, weight: int) -> tuple[Values, None]:
        words = list(f)
        for each in positions:
            words[each // WORD_BITS] ^= 1 << each % WORD_BITS
        return words, None

    def at_the_edges(random: Random) -> Iterator[tuple[Values, int, Values, int]]:
        edges = [0, _BLOCK_BITS - 1, _BLOCK_BITS, last + 1 - _BLOCK_BITS, last]
        others = random.choices(range(last), k=weight - len(edges))
        yield [0] * f.count, blocks, others + edges, weight

    return _contract(
        "hqc_flip_bits",
        "Flips the bits at secret positions",
        [
            *(replace(f, gives=f.takes), Word("blocks", [blocks])),
            Buffer("positions", "uint32_t", WORD_BITS, weight, takes=[Bounds(0, last)]),
            Word("weight", [weight]),
            written("table", "uint32_t", WORD_BITS, weight * (BLOCK_WORDS + 1)),
        ],
        flipped,
        more_cases=at_the_edges,
    )


def _sparse_product(n: int, weight: int) -> Contract:
    size, places = n // WORD_BITS + 1, [Bounds(0, n - 1)]

    def product(
        dense: Values, positions: Values, flips: Values, weight: int, n: int, has_flips: int
    ) -> tuple[bytes]:
        factor, total = int.from_bytes(dense, "little") % (1 << n), 0
        for position, flip in zip(positions, flips, strict=True):
            total ^= factor << position ^ has_flips << flip
        return ((total >> n ^ total % (1 << n)).to_bytes(4 * size, "little"),)

    def at_the_edges(random: Random) -> Iterator[tuple[object, ...]]:
        edges = [0, 63, 64, n // 64 * 64, n - 1]
        positions = random.sample(range(n), weight - len(edges)) + edges
        yield list(random.randbytes(4 * size)), positions, positions[::-1], weight, n, 1

    return _contract(
        "hqc_try_sparse_product",
        "A dense polynomial times a sparse one, plus another sparse one; or else a refusal",
        [
            replace(written("out", "uint32_t", 8, 4 * size), slack=4),
            read("dense", "uint32_t", 8, 4 * size),
            *(
                Buffer(x, "uint32_t", WORD_BITS, weight, takes=places)
                for x in ("positions", "flips")
            ),
            *(Word("weight", [weight]), Word("n", [n]), Word("has_flips", [0, 1])),
        ],
        product,
        more_cases=at_the_edges,
        max_cycles=30_000_000,  # for the caller's own product, after a refusal
        caller="check_sparse_product",
    )


def _reed_solomon(length: int, correctable: int) -> Contract:
    parity, right = 2 * correctable, reed_solomon_generator(correctable)[:-1]

    def coded(
        message: Values, generator: Values, errors: Values, *_: int
    ) -> tuple[bytes, Values | None]:
        can_decode = generator[:parity] == right and sum(map(bool, errors)) <= correctable
        return reed_solomon(
            bytes(message), [*generator[:parity], 1]
        ), message if can_decode else None

    def within_reach(random: Random) -> Iterator[tuple[object, ...]]:
        for count in (0, 1, correctable):
            wrong = random.sample(range(parity + length), count)
            errors = [random.randrange(1, 256) if at in wrong else 0 for at in range(96)]
            yield (
                list(random.randbytes(length)),
                right + [0] * (60 - parity),
                errors,
                length,
                correctable,
            )

    return _contract(
        "hqc_reed_solomon",
        "The Reed-Solomon encoder and decoder",
        [
            *(written("codeword", "uint8_t", 8, 96), written("decoded", "uint8_t", 8, length)),
            *(read("message", "uint8_t", 8, length), read("generator", "hqc_symbols", 8, 60)),
            *(read("errors", "uint8_t", 8, 96), Word("length", [length])),
            Word("correctable", [correctable]),
        ],
        coded,
        more_cases=within_reach,
        suffixes=["_encode", "_decode"],
        caller="check_reed_solomon",
    )


def _reed_muller(copies: int) -> Contract:
    block = 16 * copies
    words = read("words", "uint32_t", 8, 2 * block)

    def coded(noise: Values, message: Values, copies: int) -> tuple[bytes, Values]:
        sent = b"".join(reed_muller(byte) * copies for byte in message[:2])
        received = bytes(a ^ b for a, b in zip(sent, noise, strict=True))
        return received, [nearest_reed_muller(received[at : at + block]) for at in (0, block)]

    return _contract(
        "hqc_reed_muller",
        "The repeated Reed-Muller encoder and decoder",
        [
            *(replace(words, gives=words.takes), written("decoded", "uint8_t", 8, 4)),
            *(read("bytes", "uint8_t", 8, 4), Word("copies", [copies])),
        ],
        coded,
        suffixes=["_add", "_decode"],
        caller="check_reed_muller",
    )


def _product_of(blocks: int) -> list[Buffer]:
    factors = (read(name, "uint32_t", 8, blocks * _BLOCK_BITS // 8) for name in "ab")
    return [written("out", "uint32_t", 8, blocks * _BLOCK_BITS // 4), *factors]


def _product(a: Values, b: Values) -> tuple[bytes]:
    product = carryless_product(*(int.from_bytes(each, "little") for each in (a, b)))
    return (product.to_bytes(2 * len(a), "little"),)
