"""Kernels that turn polynomials into packed fields, or back, an element at a time.

An element is one coefficient, or a word of two where an instruction handles both at once.
"""

from collections.abc import Callable, Iterator, Sequence

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Array, Kernel, Loop
from pqcore.codegen.kernel.ops import WORD_BYTES, Value
from pqcore.codegen.kernel.unrolling import elementwise_kernel
from pqcore.codegen.packing import group_size, pack, unpack
from pqcore.reference import MLKEM

COEFFICIENT_BYTES = 2


def to_fields(
    name: str,
    summary: str,
    field: Callable[[Loop, Sequence[Value]], Value],
    *,
    width: int,
    lanes: int,
    takes: Sequence[Bounds],
) -> Kernel:
    """`field` makes `width` bits a coefficient, from one element of each polynomial in `takes`."""
    count, words = group_size(width * lanes)
    out = Array("out", "a0", WORD_BYTES)
    inputs = {
        Array("fg"[number], f"a{number + 1}", COEFFICIENT_BYTES * lanes): bounds
        for number, bounds in enumerate(takes)
    }

    def body(loop: Loop, group: int) -> None:
        def fields() -> Iterator[Value]:
            for index in range(group * count, (group + 1) * count):
                loop.topic = f"f[{index}]"
                yield field(loop, [loop.load(each, index, inputs[each]) for each in inputs])

        for index, word in enumerate(pack(loop, fields(), width * lanes), group * words):
            loop.store(out, index, word)

    arrays = {out: words} | dict.fromkeys(inputs, count)
    groups = MLKEM.n // lanes // count
    return elementwise_kernel(name, _described(summary, lanes), arrays, body, groups=groups)


def from_words(
    name: str,
    summary: str,
    elements: Callable[[Loop, Iterator[Value]], Iterator[Value]],
    *,
    width: int,
    lanes: int,
) -> Kernel:
    """`elements` makes a coefficient from every `width` bits of some words."""
    count, words = group_size(width * lanes)
    f, packed = Array("f", "a0", COEFFICIENT_BYTES * lanes), Array("in", "a1", WORD_BYTES)

    def body(loop: Loop, group: int) -> None:
        loaded = (loop.load(packed, group * words + index) for index in range(words))
        for index, element in enumerate(elements(loop, loaded), group * count):
            loop.store(f, index, element)
            loop.topic = f"f[{index + 1}]"

    arrays, groups = {f: count, packed: words}, MLKEM.n // lanes // count
    return elementwise_kernel(name, _described(summary, lanes), arrays, body, groups=groups)


def from_fields(
    name: str, summary: str, element: Callable[[Loop, Value], Value], *, width: int
) -> Kernel:
    """`element` makes a coefficient from its field."""

    def elements(loop: Loop, words: Iterator[Value]) -> Iterator[Value]:
        return (element(loop, field) for field in unpack(loop, words, width))

    return from_words(name, summary, elements, width=width, lanes=1)


def _described(summary: str, lanes: int) -> list[str]:
    if lanes == 1:
        return [summary]
    return [summary, "Each word of a polynomial holds two coefficients."]
