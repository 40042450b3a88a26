"""The NTT and its inverse, as one loop for each pass over memory.

A pass of depth d splits the polynomial into groups of 2^d coefficients that meet only each other
in its layers. It loads a group, runs all of its butterflies in registers, and stores it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from pqcore.codegen.ntt.backends.base import Backend, Factor
from pqcore.codegen.ntt.bounds import Bounds
from pqcore.codegen.ntt.fusion import format_fusion
from pqcore.codegen.ntt.loop import Array, Kernel, Loop, Value
from pqcore.reference import Ring

BODY_LIMIT = 360  # groups are added to a loop body while it stays within this many instructions


@dataclass(frozen=True, kw_only=True)
class Pass:
    layers: range
    inverse: bool
    scales: bool  # whether it also divides by 2^layers, as one pass of the inverse must
    output: Bounds


def transform(
    name: str, ring: Ring, backend: Backend, fusion: Sequence[int], *, inverse: bool
) -> Kernel:
    ends = list(accumulate(fusion))
    spans = [range(end - depth, end) for end, depth in zip(ends, fusion, strict=True)]
    takes, gives = backend.coefficients, backend.transformed
    if inverse:
        spans, takes, gives = spans[::-1], gives, takes

    array = Array("f", "a0", backend.size)
    bounds = [takes] * ring.n  # of each coefficient in memory
    loops = []
    for layers in spans:
        this = Pass(
            layers=layers,
            inverse=inverse,
            scales=inverse and layers == spans[0],
            output=gives if layers == spans[-1] else backend.storable,
        )
        builder = PassBuilder(ring, backend, array, this, bounds, unroll=1)
        while builder.loop.count > 1 and 2 * len(builder.loop.ops) <= BODY_LIMIT:
            builder = PassBuilder(ring, backend, array, this, bounds, unroll=2 * builder.unroll)
        loops.append(builder.loop)
        bounds = builder.bounds_after

    what = "Inverse NTT" if inverse else "NTT"
    summary = [
        f"{what} in place, n = {ring.n}, q = {ring.q}, layers fused {format_fusion(fusion)}.",
        f"Arithmetic: {backend.description}. Takes {takes}, gives {Bounds.covering(bounds)}.",
    ]
    return Kernel(name=name, arguments=[array], summary=summary, loops=loops)


class PassBuilder:
    """Builds `loop`. Indices are those of its first iteration; `shifts` gives the others."""

    def __init__(
        self,
        ring: Ring,
        backend: Backend,
        array: Array,
        this: Pass,
        bounds: Sequence[Bounds],
        *,
        unroll: int,
    ) -> None:
        self.ring, self.backend, self.array, self.this = ring, backend, array, this
        self.unroll = unroll
        self.bounds_before, self.bounds_after = bounds, list(bounds)
        self.scale = pow(2, -ring.layers, ring.q)
        self.values: dict[int, Value] = {}

        # The polynomial is a row of blocks, each with its own twiddles, and a block has `spacing`
        # interleaved groups. The loop runs along whichever is more, and unrolls the other.
        block, spacing = ring.n >> this.layers.start, ring.n >> this.layers.stop
        if spacing >= ring.n // block:
            self.shifts = range(0, spacing, unroll)
            groups = [start + i for start in range(0, ring.n, block) for i in range(unroll)]
        else:
            self.shifts = range(0, ring.n, block * unroll)
            groups = [
                start + i for start in range(0, block * unroll, block) for i in range(spacing)
            ]

        layers = this.layers[::-1] if this.inverse else this.layers
        self.loop = Loop(
            f"Layer{'s' * (len(layers) > 1)} {', '.join(map(str, layers))}",
            count=len(self.shifts),
            pointers=[array.pointer],
            step=self.shifts.step * array.size,
        )
        for first in groups:
            self._group(range(first, first + block, spacing))

    def _group(self, group: range) -> None:
        final_layer = self.this.layers[0 if self.this.inverse else -1]
        for layer, low, high in self._butterflies(group, self.this.layers.start):
            a, b = self._value(low), self._value(high)
            self.loop.topic = f"layer {layer}, f[{low}] and f[{high}]"
            if self.this.inverse:
                a, b = self._inverse(layer, group.index(low), low, a, b)
            else:
                z = Factor("zeta", self._twiddles(layer, low))
                left = self.ring.layers - 1 - layer
                a, b = self.backend.forward(self.loop, a, b, z, layers_left=left)
            self.values[low], self.values[high] = a, b
            if layer == final_layer:
                self._store(low, scale=self.this.scales and low == group[0])
                self._store(high, scale=False)

    def _butterflies(self, group: range, layer: int) -> Iterator[tuple[int, int, int]]:
        """Depth first: one half is finished, and its registers free, before the other starts."""
        if len(group) == 1:
            return
        lows, highs = group[: len(group) // 2], group[len(group) // 2 :]
        across = [(layer, low, high) for low, high in zip(lows, highs, strict=True)]
        within = [*self._butterflies(lows, layer + 1), *self._butterflies(highs, layer + 1)]
        yield from (within + across if self.this.inverse else across + within)

    def _inverse(self, layer: int, place: int, low: int, a: Value, b: Value) -> tuple[Value, Value]:
        """`place` is the position of coefficient `low` in its group."""
        q = self.ring.q
        distance = 1 << (self.this.layers[-1] - layer)
        z = Factor("1/zeta", [pow(twiddle, -1, q) for twiddle in self._twiddles(layer, low)])
        # The scale rides on the first twiddle that a value meets. Only the group's first
        # coefficient, a sum in every layer, meets none and needs a multiplication of its own.
        if self.this.scales and place % distance == 0:
            z = Factor("scale/zeta", [residue * self.scale % q for residue in z.residues])
        sums_left = 0
        while sums_left < layer - self.this.layers.start and not place & (
            distance << sums_left + 1
        ):
            sums_left += 1
        return self.backend.inverse(self.loop, a, b, z, sums_left=sums_left)

    def _twiddles(self, layer: int, low: int) -> list[int]:
        block = self.ring.n >> layer
        return [self.ring.twiddles[(1 << layer) + (low + shift) // block] for shift in self.shifts]

    def _value(self, index: int) -> Value:
        if index not in self.values:
            bounds = Bounds.covering(self.bounds_before[index + shift] for shift in self.shifts)
            self.values[index] = self.loop.load(self.array, index, bounds)
        return self.values[index]

    def _store(self, index: int, *, scale: bool) -> None:
        self.loop.topic = f"f[{index}]"
        value = self.values[index]
        if scale:
            factor = Factor("scale", [self.scale] * self.loop.count)
            value = self.backend.scale(self.loop, value, factor)
        value = self.backend.fit(self.loop, value, self.this.output)
        self.loop.store(self.array, index, value)
        for shift in self.shifts:
            self.bounds_after[index + shift] = value.bounds
