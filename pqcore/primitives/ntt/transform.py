"""The NTT and its inverse, as one loop for each pass over memory.

A pass of depth d splits the polynomial into groups of 2^d coefficients that meet only each other
in its layers. It loads a group, runs all of its butterflies in registers, and stores it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Array, Kernel, Loop
from pqcore.codegen.kernel.ops import Value
from pqcore.codegen.kernel.sequence import stores_pair
from pqcore.codegen.kernel.unrolling import PASS_LIMIT, paired_limit
from pqcore.codegen.target import Target
from pqcore.primitives.backends.base import Backend, Factor, TwoValues
from pqcore.primitives.contract import Shared
from pqcore.primitives.ntt.fusion import format_fusion
from pqcore.reference import Ring
from pqcore.timing import Timing


@dataclass(frozen=True)
class Feed:
    """Makes the transform's input on the way, which saves storing it and loading it again."""

    arrays: Sequence[Array]  # that it reads, beside the one that is transformed
    value: Callable[[Loop, Array, int], Value]  # from that array, and a coefficient's index


@dataclass(frozen=True, kw_only=True)
class Pass:
    target: Target
    ring: Ring
    backend: Backend
    array: Array
    layers: range
    inverse: bool
    # The inverse must divide by 2^layers. In these layers, that scale is folded into the twiddle
    # of each difference that lacks it. The few sums left after the last are multiplied by it.
    scaling_layers: Sequence[int]
    inputs: Sequence[Bounds]  # of each coefficient in memory
    output: Bounds
    feed: Feed | None = None
    # The NTT adds a group's first value into every result, and never multiplies it.
    shrinks_first: bool = False


def transform(
    name: str,
    ring: Ring,
    backend: Backend,
    fusion: Sequence[int],
    target: Target,
    *,
    inverse: bool,
    feed: Feed | None = None,
) -> Kernel:
    ends = accumulate(fusion)
    spans = [range(end - depth, end) for end, depth in zip(ends, fusion, strict=True)]
    takes, gives = backend.coefficients, backend.transformed
    scaling_layers: Sequence[int] = ()
    if inverse:
        spans, takes, gives = spans[::-1], backend.ranges[Shared.PRODUCT], takes
        scaling_layers = _scaling_layers(spans[0], backend, target.timing)

    takes = backend.takes(takes)
    array = Array("f", "a0", backend.size)
    bounds = [takes] * ring.n
    loops = []
    for layers in spans:
        this = Pass(
            target=target,
            ring=ring,
            backend=backend,
            array=array,
            layers=layers,
            inverse=inverse,
            scaling_layers=scaling_layers,
            inputs=bounds,
            output=gives if layers == spans[-1] else backend.storable,
            feed=feed if layers == spans[0] else None,
        )
        builder = _unrolled(this if inverse else _with_fewest_reductions(this))
        loops.append(builder.loop)
        bounds = builder.outputs

    what = "Inverse NTT" if inverse else "NTT"
    summary = [
        f"{what} in place, n = {ring.n}, q = {ring.q}, layers fused {format_fusion(fusion)}.",
        f"Arithmetic: {backend.description}. Takes {takes}, gives {Bounds.covering(bounds)}.",
    ]
    arguments = [array, *(feed.arrays if feed else ())]
    return Kernel(name=name, arguments=arguments, summary=summary, loops=loops, wipes=True)


def _scaling_layers(first_pass: range, backend: Backend, timing: Timing) -> Sequence[int]:
    """Each layer more halves the values that need a multiplication, but takes more twiddles."""
    first, last = first_pass[-1], first_pass[0]
    if timing.pairs and backend.multiplier:
        # A multiplication beside a store costs nothing, while loads are scarce.
        return [last] if stores_pair(timing) else [first, last]
    # Where sums grow, scaling the largest at the end of the first pass also reduces them.
    # Elsewhere it is cheaper to scale half of the values in the first layer, at no cost.
    return [first, 0] if backend.transformed == backend.canonical else first_pass


def _with_fewest_reductions(this: Pass) -> Pass:
    """Where results would outgrow their range, one reduction at the start may spare them all."""
    choices = this, replace(this, shrinks_first=True)
    return min(choices, key=lambda each: len(PassBuilder(each, 1).loop.ops))


def _unrolled(this: Pass) -> "PassBuilder":
    unroll = 1
    while True:
        builder = PassBuilder(this, unroll)
        loop = builder.loop
        limit = max(PASS_LIMIT, paired_limit(this.target) if loop.is_memory_heavy else 0)
        full = loop.count == 1 or 2 * len(loop.ops) > limit
        if full and builder.iterations_agree:
            return builder
        unroll *= 2


def butterfly_order(group: range, layer: int, this: Pass) -> list[tuple[int, int, int]]:
    """The layer and the two indices of each butterfly, from the group's outermost `layer` in.

    The NTT goes depth first, which frees registers soonest. Its mirror image would end in one long
    chain of dependent butterflies, so the inverse splits its layers evenly instead. With pairs both
    do, since that brings each twiddle near its square.
    """
    depth = len(group).bit_length() - 1
    if depth <= 1:
        return [(layer, group[0], group[1])]
    outer_depth = depth // 2 if this.inverse or this.target.timing.pairs else 1
    width = len(group) >> outer_depth
    outer, inner = [], []
    for start in range(width):
        outer += butterfly_order(group[start::width], layer, this)
    for start in range(0, len(group), width):
        inner += butterfly_order(group[start:][:width], layer + outer_depth, this)
    return inner + outer if this.inverse else outer + inner


class PassBuilder:
    """Builds `loop`. Indices are those of its first iteration; `shifts` gives the others."""

    def __init__(self, this: Pass, unroll: int) -> None:
        self.this = this
        self.outputs = list(this.inputs)
        self.iterations_agree = True  # false if they differ in what they scale
        self.scale = pow(2, -this.ring.layers, this.ring.q)
        self.values: dict[int, Value] = {}
        self.gains: dict[Value, int] = {}  # factors too many, which a later twiddle will cancel

        # The polynomial is a row of blocks, each with its own twiddles, and a block has `spacing`
        # interleaved groups. The loop runs along whichever are more, and unrolls the others.
        n = this.ring.n
        block, spacing = n >> this.layers.start, n >> this.layers.stop
        if spacing >= n // block:
            self.shifts = range(0, spacing, unroll)
            blocks, columns = range(0, n, block), range(unroll)
        else:
            self.shifts = range(0, n, block * unroll)
            blocks, columns = range(0, block * unroll, block), range(spacing)

        self.layers = this.layers[::-1] if this.inverse else this.layers
        arrays = [this.array, *(this.feed.arrays if this.feed else ())]
        noun = "Layers" if len(self.layers) > 1 else "Layer"
        self.loop = Loop(
            f"{noun} {', '.join(map(str, self.layers))}",
            count=len(self.shifts),
            steps={each.pointer: self.shifts.step * each.size for each in arrays},
        )
        self.loop.multiplier = this.backend.multiplier
        for start in blocks:
            for column in columns:
                self._group(range(start + column, start + block, spacing))

    def _group(self, group: range) -> None:
        this = self.this
        if this.shrinks_first:
            self.loop.topic = f"f[{group[0]}]"
            self.values[group[0]] = this.backend.shrink(self.loop, self._value(group[0]))
        butterfly = self._inverse if this.inverse else self._forward
        for layer, low, high in butterfly_order(group, this.layers.start, this):
            a, b = self._value(low), self._value(high)
            self.loop.topic = f"layer {layer}, f[{low}] and f[{high}]"
            self.values[low], self.values[high] = butterfly(layer, low, a, b)
            if layer == self.layers[-1]:
                self._store(low)
                self._store(high)

    def _forward(self, layer: int, low: int, a: Value, b: Value) -> TwoValues:
        backend, ring, twiddles = self.this.backend, self.this.ring, self._twiddles(layer, low)
        left = ring.layers - 1 - layer
        will_be_multiplied = any(self._is_high(low, later) for later in self.layers[1:])
        found = None
        if layer == 0 and will_be_multiplied:
            found = backend.forward_with_gain(self.loop, a, b, twiddles[0], layers_left=left)
        if found:
            results, gain = found
        else:
            gain = self.gains.get(a, 1)
            ratio = gain * pow(self.gains.get(b, 1), -1, ring.q) % ring.q
            residues = [twiddle * ratio % ring.q for twiddle in twiddles]
            z = Factor("zeta" if ratio == 1 else "zeta/gain", residues)
            results = backend.forward(self.loop, a, b, z, layers_left=left)
        self.gains |= dict.fromkeys(results, gain)
        return results

    def _inverse(self, layer: int, low: int, a: Value, b: Value) -> TwoValues:
        q = self.this.ring.q
        z = Factor("1/zeta", [pow(twiddle, -1, q) for twiddle in self._twiddles(layer, low)])
        if layer in self.this.scaling_layers and self._lacks_scale(low, after=layer):
            z = Factor("scale/zeta", [residue * self.scale % q for residue in z.residues])
        later = range(layer - 1, self.layers[-1] - 1, -1)
        left = next((i for i, each in enumerate(later) if self._is_high(low, each)), len(later))
        return self.this.backend.inverse(self.loop, a, b, z, sums_left=left)

    def _is_high(self, index: int, layer: int) -> bool:
        """Whether this coefficient is the second of its butterfly in that layer."""
        return bool(index & (self.this.ring.n >> (layer + 1)))

    def _lacks_scale(self, index: int, *, after: int) -> bool:
        done = [layer for layer in self.this.scaling_layers if layer >= after]
        scaled = [any(self._is_high(index + shift, each) for each in done) for shift in self.shifts]
        self.iterations_agree &= len(set(scaled)) == 1
        return not scaled[0]

    def _twiddles(self, layer: int, low: int) -> list[int]:
        ring = self.this.ring
        blocks = ((low + shift) // (ring.n >> layer) for shift in self.shifts)
        return [ring.twiddles[(1 << layer) + block] for block in blocks]

    def _value(self, index: int) -> Value:
        if index not in self.values:
            this, loop = self.this, self.loop
            bounds = Bounds.covering(this.inputs[index + shift] for shift in self.shifts)
            if this.feed:
                value = this.backend.fit(loop, this.feed.value(loop, this.array, index), bounds)
            else:
                value = loop.load(this.array, index, bounds)
            self.values[index] = value
        return self.values[index]

    def _store(self, index: int) -> None:
        this, value, layer = self.this, self.values[index], self.layers[-1]
        self.loop.topic = f"f[{index}]"
        if layer == min(this.scaling_layers, default=None) and self._lacks_scale(
            index, after=layer
        ):
            factor = Factor("scale", [self.scale] * self.loop.count)
            value = this.backend.scale(self.loop, value, factor)
        value = this.backend.fit(self.loop, value, this.output)
        self.loop.store(this.array, index, value)
        for shift in self.shifts:
            self.outputs[index + shift] = value.bounds
