"""The primitives that make one pass along a polynomial: packing, rounding and norm checks."""

from collections.abc import Callable, Iterator, Sequence
from itertools import tee

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Array, Kernel, Loop
from pqcore.codegen.kernel.ops import WORD_BYTES, Value
from pqcore.codegen.kernel.unrolling import ELEMENTWISE_LIMIT, elementwise_kernel, paired_limit
from pqcore.codegen.packing import group_size
from pqcore.primitives.mldsa import two_in_one
from pqcore.primitives.mldsa.arithmetic import BIT, CANONICAL, Arithmetic
from pqcore.primitives.mldsa.fields import Packed
from pqcore.primitives.mldsa.parameters import T0_BITS, T1_BITS, N, ParameterSet

LEAST_GROUP = 16  # coefficients


def pack_t(name: str, do: Arithmetic) -> Kernel:
    t1, t0 = Packed("t1", "a0", T1_BITS, do), Packed("t0", "a1", T0_BITS, do)
    w, s2 = _polynomial("w", "a2"), _polynomial("s2", "a3")

    def rounded(loop: Loop, index: int) -> tuple[Value, Value]:
        product = loop.load(w, index, do.backend.coefficients)
        return do.power2round(loop, product, loop.load(s2, index, CANONICAL))

    def body(loop: Loop, indices: range) -> None:
        high, low = tee(rounded(loop, index) for index in indices)
        words = {
            t1: t1.packed(loop, (pair[0] for pair in high)),
            t0: t0.packed(loop, (pair[1] for pair in low)),
        }
        # In the order that they fill, so that few fields wait in registers.
        stores = [(out, index) for out in words for index in out.words(indices)]
        for out, index in sorted(stores, key=lambda each: (each[1] + 1) / each[0].width):
            loop.store(out.array, index, next(words[out]))

    return _kernel(name, "Packs both halves of Power2Round(w + s2).", [t1, t0, w, s2], body)


def unpack_t1(name: str, do: Arithmetic) -> Kernel:
    return _unpack(name, do, T1_BITS, None)


def unpack_t0(name: str, do: Arithmetic) -> Kernel:
    return _unpack(name, do, T0_BITS, 1 << (T0_BITS - 1), signed=True)


def pack_eta(name: str, do: Arithmetic, p: ParameterSet) -> Kernel:
    out, nibbles = Packed("out", "a0", p.eta_bits, do), Array("nibbles", "a1", 1, signed=False)
    values = 2 * p.eta + 1

    def field(loop: Loop, index: int) -> Value:
        byte = loop.load(nibbles, index)
        if 2 * values > 16:
            return byte  # its low nibble is below `values` already
        nibble = loop.compute("andi", byte, 15, "nibble")
        reciprocal = loop.constant(f"2^32 / {values}", (1 << 32) // values + 1)
        fraction = loop.compute("mul", nibble, reciprocal, f"fraction of nibble / {values}")
        modulus = loop.constant(str(values), values)
        return loop.compute("mulhu", fraction, modulus, "remainder", Bounds(0, values - 1))

    def body(loop: Loop, indices: range) -> None:
        out.write(loop, indices, (field(loop, index) for index in indices))

    return _kernel(name, f"Packs the low nibble of each byte, mod {values}.", [out, nibbles], body)


def unpack_eta(name: str, do: Arithmetic, p: ParameterSet) -> Kernel:
    return _unpack(name, do, p.eta_bits, p.eta)


def unpack_two_eta(name: str, do: Arithmetic, p: ParameterSet) -> Kernel:
    out = _polynomial("out", "a0")
    inputs = [Packed(name, pointer, p.eta_bits, do) for name, pointer in (("a", "a1"), ("b", "a2"))]
    ones = (1 << p.eta_bits) - 1

    def body(loop: Loop, indices: range) -> None:
        placed = (
            x.read_at(loop, indices, at) for x, at in zip(inputs, two_in_one.PLACES, strict=True)
        )
        for index, (a, b) in zip(indices, zip(*placed, strict=True), strict=True):
            both = loop.compute("or", a, b, "both", Bounds(0, two_in_one.combined(ones, ones)))
            loop.store(out, index, _less(loop, two_in_one.combined(p.eta, p.eta), both))

    return _kernel(name, "Unpacks two polynomials of s1 or s2 into one.", [out, *inputs], body)


def unpack_y(name: str, do: Arithmetic, p: ParameterSet) -> Kernel:
    return _unpack(name, do, p.z_bits, p.gamma1)


def unpack_z(name: str, do: Arithmetic, p: ParameterSet) -> Kernel:
    return _unpack(name, do, p.z_bits, p.gamma1, bound=p.gamma1 - p.beta)


def pack_w1(name: str, do: Arithmetic, p: ParameterSet) -> Kernel:
    out, w = Packed("out", "a0", p.w1_bits, do), _polynomial("w", "a1")

    def body(loop: Loop, indices: range) -> None:
        values = (do.reduced(loop, loop.load(w, i, do.backend.coefficients)) for i in indices)
        out.write(loop, indices, (do.high_bits(loop, value, p) for value in values))

    return _kernel(name, "Packs HighBits(w).", [out, w], body, limit=_limit_for_long_chains(do))


def _less_product(loop: Loop, do: Arithmetic, x: Value, product: Array, index: int) -> Value:
    """x less a coefficient of c s. a2 says which of the two that `product` has."""
    both = do.reduced(loop, loop.load(product, index, do.backend.coefficients))
    return do.sub(loop, x, two_in_one.part(loop, both, "a2"))


def make_r_of_two(name: str, do: Arithmetic, p: ParameterSet) -> Kernel:
    w, cs2 = _polynomial("w", "a0"), _polynomial("cs2", "a1")

    def body(loop: Loop, indices: range) -> None:
        check = _NormCheck(loop, do, p.gamma2 - p.beta)
        for index in indices:
            before = loop.load(w, index, do.backend.coefficients)
            r = _less_product(loop, do, before, cs2, index)
            loop.store(w, index, r)
            check.include(do.low_bits(loop, r, p))
        check.report()

    summary = "w -= cs2. Returns non-zero if LowBits(w) is too large."
    return _kernel(name, summary, [w, cs2], body, limit=_limit_for_long_chains(do))


def make_z_of_two(name: str, do: Arithmetic, p: ParameterSet) -> Kernel:
    y, cs1 = Packed("y", "a0", p.z_bits, do), _polynomial("cs1", "a1")

    def body(loop: Loop, indices: range) -> None:
        check = _NormCheck(loop, do, p.gamma1 - p.beta)

        def fields() -> Iterator[Value]:
            for index, field in zip(indices, y.read(loop, indices), strict=True):
                field = _less_product(loop, do, field, cs1, index)
                check.include(do.subtract_from(loop, p.gamma1, field))
                field.bounds = Bounds.unsigned(p.z_bits)  # or else the check fails
                yield field

        y.write(loop, indices, fields())
        check.report()

    summary = "y += cs1, packed. Returns non-zero if y is too large."
    return _kernel(name, summary, [y, cs1], body, limit=_limit_for_long_chains(do))


def make_hint(name: str, do: Arithmetic, p: ParameterSet) -> Kernel:
    out, r, ct0 = Packed("out", "a0", 1, do), _polynomial("r", "a1"), _polynomial("ct0", "a2")

    def body(loop: Loop, indices: range) -> None:
        check = _NormCheck(loop, do, p.gamma2)

        def hint(index: int) -> Value:
            before = loop.load(r, index, CANONICAL)
            change = loop.load(ct0, index, do.backend.coefficients)
            if p.ct0_may_be_large:
                check.include(change := do.reduced(loop, change))
            after = do.add(loop, before, change)
            old, new = (do.high_bits(loop, x, p) for x in (before, after))
            bits = loop.compute("xor", old, new, "xor")
            differs = loop.compute("sltu", "zero", bits, "do they differ?", BIT)
            loop.accumulate("add", differs, "count")
            return differs

        out.write(loop, indices, map(hint, indices))
        if check.flag:
            loop.accumulate("add", loop.compute("slli", check.flag, 8, "as 256 hints"), "count")

    summary = "Marks where ct0 changes HighBits(r). Counts them, or 256 if ct0 is too large."
    return _kernel(name, summary, [out, r, ct0], body)


class _NormCheck:
    """Whether any coefficient of a group reaches a bound."""

    def __init__(self, loop: Loop, do: Arithmetic, bound: int) -> None:
        self._loop, self._do, self._bound = loop, do, bound
        self.flag: Value | None = None

    def include(self, x: Value) -> None:
        self.flag = self._do.exceeds(self._loop, self.flag, x, self._bound)

    def report(self) -> None:
        if self.flag:
            self._loop.accumulate("or", self.flag, "any too large?")


def _less(loop: Loop, top: int, field: Value) -> Value:
    """top - field. It may be negative, which the NTT does not mind."""
    return loop.sub(loop.constant(str(top), top), field, "coefficient")


def _unpack(
    name: str, do: Arithmetic, width: int, top: int | None, *, bound: int = 0, signed: bool = False
) -> Kernel:
    out, packed = _polynomial("out", "a0"), Packed("in", "a1", width, do)
    subtract_from = _less if signed else do.subtract_from

    def body(loop: Loop, indices: range) -> None:
        check = _NormCheck(loop, do, bound)
        for index, field in zip(indices, packed.read(loop, indices), strict=True):
            value = field if top is None else subtract_from(loop, top, field)
            loop.store(out, index, value)
            if bound:
                check.include(value)
        check.report()

    summary = f"Unpacks fields of {width} bits"
    summary += f", and takes each from {top}." if top else "."
    if bound:
        summary += f" Returns non-zero if the norm reaches {bound}."
    limit = _limit_for_long_chains(do) if width > T0_BITS else ELEMENTWISE_LIMIT
    return _kernel(name, summary, [out, packed], body, limit=limit)


def _limit_for_long_chains(do: Arithmetic) -> int:
    """Each turn of a loop waits for its last chain, which with pairs is worth a longer body."""
    return 2 * ELEMENTWISE_LIMIT if paired_limit(do.target) else ELEMENTWISE_LIMIT


def _polynomial(name: str, pointer: str) -> Array:
    return Array(name, pointer, WORD_BYTES)


def _kernel(
    name: str,
    summary: str,
    arguments: Sequence[Array | Packed],
    body: Callable[[Loop, range], None],
    limit: int = ELEMENTWISE_LIMIT,
) -> Kernel:
    """`body` takes the indices of enough coefficients to fill whole words of every argument."""
    widths = (each.width for each in arguments if isinstance(each, Packed))
    size = max([LEAST_GROUP, *(group_size(width)[0] for width in widths)])
    arrays = dict(
        (each.array, len(each.words(range(size)))) if isinstance(each, Packed) else (each, size)
        for each in arguments
    )

    def group(loop: Loop, number: int) -> None:
        body(loop, range(number * size, (number + 1) * size))

    return elementwise_kernel(name, [summary], arrays, group, groups=N // size, limit=limit)
