"""ML-KEM's primitives on two coefficients a word."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from pqcore import Provider
from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Array, Kernel, Loop
from pqcore.codegen.kernel.ops import WORD_BYTES, Value
from pqcore.codegen.kernel.unrolling import product_limit
from pqcore.codegen.packing import group_size, unpack
from pqcore.codegen.target import Target
from pqcore.primitives.mlkem.coding import compressor, encoder
from pqcore.primitives.mlkem.dot import Vectors, dot_kernel
from pqcore.primitives.mlkem.noise import cbd_summary, sum_kernel
from pqcore.primitives.mlkem.parameters import (
    CANONICAL,
    COEFFICIENT_BITS,
    COMPRESSED_WIDTHS,
    MESSAGE_WIDTH,
    RANKS,
    Q,
    packed,
)
from pqcore.primitives.mlkem.streams import from_words
from pqcore.primitives.ntt import elementwise
from pqcore.primitives.ntt.fusion import parse_fusion
from pqcore.primitives.ntt.transform import transform
from pqcore.reference import MLKEM

from .packed_backend import WORD_RING, PackedBackend

RANK = 40


def providers() -> Iterator[Provider]:
    def offer(name: str, needs: str, make: Callable[..., Kernel], **options: Any) -> Provider:
        name, mnemonics = f"mlkem_{name}", [f"lattice.{each}" for each in needs.split()]
        source = partial(make, name, **options)
        return Provider(name, source, needs=mnemonics, takes=range(Q), rank=RANK)

    products = "mul2 ct2 cross2 fold2"
    yield offer("ntt", "ct2", _transform, inverse=False)
    yield offer("intt", "gs2 mul2", _transform, inverse=True)
    yield offer("add", "ct2", _add_or_sub, subtract=False)
    yield offer("sub", "ct2", _add_or_sub, subtract=True)
    yield offer("sum", "ct2", _sum)
    yield offer("basemul", products, _product)
    for rank in RANKS:
        yield offer(f"dot{rank}", products, _dot, rank=rank)
    yield offer("cbd2", "binomial2", _cbd2)
    yield offer("cbd3", "binomial3", _unpacker, use="binomial3", width=6, summary=cbd_summary(3))
    yield offer("encode", "encode12", _encode, terms=1)
    yield offer("encode_sum", "encode12 ct2", _encode, terms=2)
    yield offer("decode_checked", "accept12", _decode_checked)
    summary = "ByteDecode_12, without its reduction mod q."
    yield offer("decode", "decode12", _unpacker, use="decode12", width=12, summary=summary)
    for d in COMPRESSED_WIDTHS:
        yield offer(f"compress{d}", f"compress{d}", _compress, width=d)
        name, summary = f"decompress{d}", f"Decompress_{d} of ByteDecode_{d}. Gives {CANONICAL}."
        yield offer(name, name, _unpacker, use=name, width=d, summary=summary)


def _transform(name: str, target: Target, *, inverse: bool) -> Kernel:
    depths = parse_fusion(None, WORD_RING.layers)
    return transform(name, WORD_RING, PackedBackend(target), depths, target, inverse=inverse)


def _add_or_sub(name: str, target: Target, *, subtract: bool) -> Kernel:
    return elementwise.add_or_sub(name, WORD_RING, PackedBackend(target), subtract=subtract)


def _sum(name: str, target: Target) -> Kernel:
    return sum_kernel(name, PackedBackend(target).add, WORD_BYTES)


def _product(name: str, target: Target) -> Kernel:
    backend, words = PackedBackend(target), WORD_RING.n
    arrays = h, f, g = elementwise.arrays_of("hfg", backend.size)

    def step(loop: Loop, index: int) -> None:
        term = loop.load(f, index), loop.load(g, index)
        loop.store(h, index, backend.dot(loop, [term], MLKEM.gammas[index :: words // loop.count]))

    summary = [
        "h = f g for two transforms of ML-KEM.",
        f"Arithmetic: {backend.description}. Takes {backend.signed}, gives {backend.canonical}.",
    ]
    return elementwise.one_pass(name, arrays, summary, words, 1, step, product_limit(target))


def _dot(name: str, target: Target, *, rank: int) -> Kernel:
    backend = PackedBackend(target)

    def word(loop: Loop, h: Array, vectors: Vectors, number: int, gammas: Sequence[int]) -> None:
        terms = ((loop.load(f, number), loop.load(g, number)) for f, g in vectors)
        loop.store(h, number, backend.dot(loop, terms, gammas))

    return dot_kernel(name, target, word, rank=rank, lanes=2)


def _cbd2(name: str, target: Target) -> Kernel:
    def elements(loop: Loop, words: Iterator[Value]) -> Iterator[Value]:
        record = target.usable["lattice.binomial2"]
        for word in words:
            for _ in range(WORD_BYTES):
                samples, word = loop.apply(record, word, role="two samples, and the next bits")
                yield samples

    return from_words(name, cbd_summary(2), elements, width=4, lanes=2)


def _unpacker(name: str, target: Target, *, use: str, width: int, summary: str) -> Kernel:
    """`use` makes a word of two coefficients from their fields, and ignores any bits above."""

    def elements(loop: Loop, words: Iterator[Value]) -> Iterator[Value]:
        for both in unpack(loop, words, 2 * width, junk=True):
            yield from loop.apply(target.usable[f"lattice.{use}"], both, role="two coefficients")

    return from_words(name, summary, elements, width=width, lanes=2)


def _encode(name: str, target: Target, *, terms: int) -> Kernel:
    backend, bounds = PackedBackend(target), Bounds.unsigned(2 * COEFFICIENT_BITS)

    def fields(loop: Loop, values: Sequence[Value]) -> Value:
        total = backend.add(loop, *values) if terms > 1 else values[0]
        return backend.apply(loop, "encode12", total, role="two fields", bounds=bounds)[0]

    return encoder(name, target, fields, terms=terms, lanes=2)


def _decode_checked(name: str, target: Target) -> Kernel:
    """The sampler's instruction decodes two coefficients, and counts the bytes that it accepts."""

    def elements(loop: Loop, words: Iterator[Value]) -> Iterator[Value]:
        words_out, _ = group_size(2 * COEFFICIENT_BITS)
        missing: Value = loop.constant("less a group's bytes", -words_out * WORD_BYTES)
        # All are unpacked first, since the instruction overwrites its source.
        for both in list(unpack(loop, words, 2 * COEFFICIENT_BITS, junk=True)):
            accept = target.usable["lattice.accept12"]
            missing, decoded = loop.apply(accept, both, missing, role="two coefficients")
            yield decoded
        loop.accumulate("or", missing, "was any refused?")

    summary = "ByteDecode_12. Returns non-zero if a field is q or more."
    return from_words(name, summary, elements, width=COEFFICIENT_BITS, lanes=2)


def _compress(name: str, target: Target, *, width: int) -> Kernel:
    def fields(loop: Loop, values: Sequence[Value]) -> Value:
        f, g = values
        if width == MESSAGE_WIDTH:
            f = loop.compute("sub", loop.constant("q, twice", packed(Q, Q)), f, "q - f")
        bounds = Bounds.unsigned(2 * width)
        return loop.compute(f"lattice.compress{width}", f, g, "two fields", bounds)

    return compressor(name, target, fields, width=width, lanes=2)
