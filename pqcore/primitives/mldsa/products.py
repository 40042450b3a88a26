"""Rows of the matrix A times a vector of transforms, with one reduction for each sum."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Array, Kernel, Loop
from pqcore.codegen.kernel.ops import WORD_BYTES, Value
from pqcore.codegen.kernel.unrolling import (
    elementwise_kernel,
    product_limit,
)
from pqcore.codegen.target import Target
from pqcore.primitives.backends import Backend
from pqcore.primitives.backends.canonical import rounded
from pqcore.primitives.backends.modular import ModularBackend
from pqcore.primitives.backends.montgomery import MontgomeryForm
from pqcore.primitives.choice import SHORTCUTS, chosen
from pqcore.primitives.contract import Shared
from pqcore.primitives.mldsa.arithmetic import CANONICAL, Arithmetic
from pqcore.primitives.mldsa.parameters import N, ParameterSet, Q
from pqcore.primitives.ntt.fusion import parse_fusion
from pqcore.primitives.ntt.transform import Feed, transform
from pqcore.reference import MLDSA

Terms = Iterator[tuple[Value, Value]]  # the first of each pair may be overwritten

SHIFT = 31 - Q.bit_length()  # how far an entry of A can move up in a signed word


def dot_two_rows(name: str, arithmetic: Arithmetic, p: ParameterSet) -> Kernel:
    """Both rows share each load of the vector."""
    return _matrix_product(name, arithmetic, 2, p.columns)


def dot_half(name: str, arithmetic: Arithmetic, p: ParameterSet) -> Kernel:
    """Half of the rows, which signing has at hand."""
    return _matrix_product(name, arithmetic, p.rows // 2, p.columns)


def dot_short_row(name: str, arithmetic: Arithmetic, p: ParameterSet) -> Kernel:
    """A row without its last entry, which is all that verification's stack has room for."""
    return _matrix_product(name, arithmetic, 1, p.columns - 1)


def _matrix_product(name: str, arithmetic: Arithmetic, rows: int, columns: int) -> Kernel:
    backend = arithmetic.backend
    w, v = _vector("w", "a0", rows), _vector("v", "a2", columns)
    a = _vector("a", "a1", rows * columns)

    def body(loop: Loop, index: int) -> None:
        vector = [loop.load(each, index, backend.transformed) for each in v]
        for row, out in enumerate(w):
            entries = (loop.load(each, index, CANONICAL) for each in a[row * columns :][:columns])
            total = _sum_of_products(loop, backend, zip(entries, vector, strict=True))
            loop.store(out, index, backend.fit(loop, total, backend.transformed))

    summary = f"w = a v, for {rows} x {columns} entries in [0, q) and a vector of transforms."
    return _kernel(name, summary, arithmetic, [*w, *a, *v], body)


def dot_add(name: str, arithmetic: Arithmetic) -> Kernel:
    return _add_products(name, "w += a[0] v[0] + a[1] v[1], all transforms.", arithmetic, 2)


def pointwise_add(name: str, arithmetic: Arithmetic) -> Kernel:
    """The small form's only product with A, which it holds one entry at a time."""
    return _add_products(name, "w += a v, all transforms.", arithmetic, 1)


def _add_products(name: str, summary: str, arithmetic: Arithmetic, count: int) -> Kernel:
    backend = arithmetic.backend
    (w,), a, v = _vector("w", "a0", 1), _vector("a", "a1", count), _vector("v", "a2", count)

    def body(loop: Loop, index: int) -> None:
        total = _plus_products(loop, backend, [w, *a, *v], index)
        loop.store(w, index, backend.fit(loop, total, backend.transformed))

    return _kernel(name, summary, arithmetic, [w, *a, *v], body)


def _plus_products(loop: Loop, backend: Backend, arrays: Sequence[Array], index: int) -> Value:
    """`arrays` are the sum's start, then each a, then each v."""
    total = loop.load(arrays[0], index, backend.takes(backend.ranges[Shared.PRODUCT]))
    factors = [loop.load(each, index, backend.transformed) for each in arrays[1:]]
    count = len(factors) // 2
    terms = zip(factors[:count], factors[count:], strict=True)
    if isinstance(backend, ModularBackend):
        return _modular_sum(loop, backend, terms, total)
    return loop.add(total, _sum_of_products(loop, backend, terms), "sum")


def fuses(target: Target) -> bool:
    """Whether the two kernels below are worth their size: where memory is what limits the speed,
    and where they would not pass over a provider's own inverse NTT or products."""
    parts = (*SHORTCUTS["mldsa_intt_of_product"], *SHORTCUTS["mldsa_intt_of_dot_add"])
    is_modular = isinstance(Arithmetic(target).backend, ModularBackend)
    return bool(target.timing.pairs) and is_modular and not any(chosen(target, x) for x in parts)


def intt_of_product(name: str, arithmetic: Arithmetic) -> Kernel:
    backend, factors = arithmetic.backend, [*_vector("a", "a1", 1), *_vector("v", "a2", 1)]

    def product(loop: Loop, _: Array, index: int) -> Value:
        a, v = (loop.load(each, index, backend.transformed) for each in factors)
        return backend.product(loop, a, v)

    return _inverse(name, arithmetic, Feed(factors, product))


def intt_of_dot_add(name: str, arithmetic: Arithmetic) -> Kernel:
    factors = [*_vector("a", "a1", 2), *_vector("v", "a2", 2)]

    def total(loop: Loop, w: Array, index: int) -> Value:
        return _plus_products(loop, arithmetic.backend, [w, *factors], index)

    return _inverse(name, arithmetic, Feed(factors, total))


def _inverse(name: str, arithmetic: Arithmetic, feed: Feed) -> Kernel:
    backend, fusion = arithmetic.backend, parse_fusion(None, MLDSA.layers)
    return transform(name, MLDSA, backend, fusion, arithmetic.target, inverse=True, feed=feed)


def _kernel(
    name: str,
    summary: str,
    arithmetic: Arithmetic,
    arrays: Iterable[Array],
    body: Callable[[Loop, int], None],
) -> Kernel:
    limit = product_limit(arithmetic.target)
    elements = dict.fromkeys(arrays, 1)
    return elementwise_kernel(name, [summary], elements, body, groups=N, limit=limit)


def _vector(name: str, pointer: str, length: int) -> list[Array]:
    names = [f"{name}[{n}]" for n in range(length)] if length > 1 else [name]
    return [Array(each, pointer, WORD_BYTES, n * N * WORD_BYTES) for n, each in enumerate(names)]


def _sum_of_products(loop: Loop, backend: Backend, terms: Terms) -> Value:
    if isinstance(backend, ModularBackend):
        return _modular_sum(loop, backend, terms, backend.product(loop, *next(terms)))
    if isinstance(backend, MontgomeryForm):
        return _montgomery_sum(loop, backend, terms)
    return _barrett_sum(loop, terms)


def _modular_sum(loop: Loop, backend: ModularBackend, terms: Terms, total: Value) -> Value:
    for a, b in terms:
        total = backend.accumulate(loop, total, a, b)
    return total


def _montgomery_sum(loop: Loop, backend: MontgomeryForm, terms: Terms) -> Value:
    """Every product lacks a factor 2^32, which the sum gets back."""
    total = backend.multiply(loop, *next(terms), "product")
    for a, b in terms:
        total = backend.accumulate(loop, total, a, b)
    return backend.restore(loop, total)


def _barrett_sum(loop: Loop, terms: Terms) -> Value:
    """Sums the products' low words exactly, and their top bits closely enough for a quotient."""
    unit = 1 << (32 - SHIFT)  # what 1 in `top` is worth, and what each term's may lack

    def product(a: Value, b: Value) -> tuple[Value, Value]:
        low = loop.compute("mul", a, b, "product, low word")
        shift = min(SHIFT, 31 - a.bounds.magnitude.bit_length())
        top_bounds = Bounds.around_zero((a.bounds * b.bounds).magnitude // unit + 1)
        a, b = _raised(loop, a, shift), _raised(loop, b, SHIFT - shift)
        return low, loop.compute("mulh", a, b, "product, top bits", top_bounds)

    (low, top), count = product(*next(terms)), 1
    for term in terms:
        more_low, more_top = product(*term)
        low = loop.compute("add", low, more_low, "sum, low word")
        top, count = loop.add(top, more_top, "sum, top bits"), count + 1

    # Dividing by a small multiple of q lets the reciprocal fit a signed word.
    divisor = (2 * unit // Q + 1) * Q
    reciprocal = loop.constant("1 / divisor", rounded(unit << 32, divisor))
    quotient = loop.compute("mulh", top, reciprocal, "quotient")
    taken = loop.compute("mul", quotient, loop.constant("divisor", divisor), "its multiple")
    error = (top.bounds.magnitude * divisor >> 33) + 1
    bounds = Bounds(-error, count * unit + divisor + error)
    return loop.compute("sub", low, taken, "remainder", bounds)


def _raised(loop: Loop, x: Value, shift: int) -> Value:
    if not shift:
        return x
    bounds = Bounds(x.bounds.low << shift, x.bounds.high << shift)
    return loop.compute("slli", x, shift, "use more of the word", bounds)
