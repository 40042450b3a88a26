"""Reads and writes one group of a packed polynomial's fields."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Array, Loop
from pqcore.codegen.kernel.ops import WORD_BYTES, Value
from pqcore.codegen.packing import WORD_BITS, pack, unpack
from pqcore.primitives.choice import step
from pqcore.primitives.mldsa.arithmetic import Arithmetic


@dataclass(frozen=True)
class Packed:
    """An argument that holds fields of `width` bits. A range of them must fill whole words."""

    name: str
    pointer: str
    width: int
    arithmetic: Arithmetic

    @property
    def array(self) -> Array:
        return Array(self.name, self.pointer, WORD_BYTES)

    def words(self, indices: range) -> range:
        return range(*(end * self.width // WORD_BITS for end in (indices.start, indices.stop)))

    def read(self, loop: Loop, indices: range) -> Iterator[Value]:
        words = (loop.load(self.array, index) for index in self.words(indices))
        return step(self.arithmetic.target, "unpack fields", _unpack)(
            loop, words, self.width, len(indices)
        )

    def read_at(self, loop: Loop, indices: range, place: int) -> Iterator[Value]:
        """Each field, shifted left by `place`."""
        ones = (1 << self.width) - 1
        bounds, mask = Bounds(0, ones << place), loop.constant("a field's bits", ones << place)
        if WORD_BITS % self.width:  # some fields lie across two words
            for field in self.read(loop, indices):
                yield loop.compute("slli", field, place, "place", bounds)
            return
        for index in self.words(indices):
            word = loop.load(self.array, index)
            for start in range(0, WORD_BITS, self.width):
                shift = "slli" if start < place else "srli"
                moved = word if start == place else loop.compute(shift, word, abs(place - start))
                yield loop.compute("and", moved, mask, "a field in its place", bounds)

    def packed(self, loop: Loop, fields: Iterable[Value]) -> Iterator[Value]:
        """Any bits above a field are dropped."""
        return step(self.arithmetic.target, "pack fields", _pack)(loop, fields, self.width)

    def write(self, loop: Loop, indices: range, fields: Iterable[Value]) -> None:
        for index, word in zip(self.words(indices), self.packed(loop, fields), strict=True):
            loop.store(self.array, index, word)


def _unpack(loop: Loop, words: Iterator[Value], width: int, count: int) -> Iterator[Value]:
    return unpack(loop, words, width)


def _pack(loop: Loop, fields: Iterable[Value], width: int) -> Iterator[Value]:
    return pack(loop, (cut(loop, field, width) for field in fields), width)


def cut(loop: Loop, field: Value, width: int) -> Value:
    if field.bounds in (bounds := Bounds.unsigned(width)):
        return field
    return loop.compute("and", field, loop.constant(f"{width} ones", bounds.high), "field", bounds)
