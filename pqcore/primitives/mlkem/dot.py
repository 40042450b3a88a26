"""The dot product of two vectors of transforms, reduced once for all of its terms."""

from collections.abc import Callable, Iterable, Sequence

from pqcore.codegen.kernel.loop import Array, Kernel, Loop
from pqcore.codegen.kernel.ops import Value
from pqcore.codegen.kernel.unrolling import elementwise_kernel, product_limit
from pqcore.codegen.target import Target
from pqcore.primitives.backends.base import Backend, TwoValues
from pqcore.primitives.backends.modular import ModularBackend
from pqcore.primitives.mlkem.parameters import DECODED
from pqcore.primitives.ranges import library_backend
from pqcore.reference import MLKEM

POLYNOMIAL_BYTES = 2 * MLKEM.n
FACTORS = MLKEM.n // 2  # a transform has a residue of two coefficients for each

Terms = Iterable[Sequence[Value]]  # f0, g0, g1 and f1 of each product (f0 + f1 X)(g0 + g1 X)

Vectors = Sequence[tuple[Array, Array]]  # each f, with its g


def dot(name: str, target: Target, *, rank: int) -> Kernel:
    backend = library_backend(target, MLKEM)

    def residue(loop: Loop, h: Array, vectors: Vectors, number: int, gammas: Sequence[int]) -> None:
        even, odd, takes = 2 * number, 2 * number + 1, backend.transformed
        terms = (
            (
                loop.load(f, even, DECODED),
                loop.load(g, even, takes),
                loop.load(g, odd, takes),
                loop.load(f, odd, DECODED),
            )
            for f, g in vectors
        )
        gamma = loop.constant("gamma", gammas)
        if isinstance(backend, ModularBackend) and "ct" in backend.roles:
            sums = _by_butterflies(loop, backend, terms, gamma)
        else:
            sums = _by_products(loop, backend, terms, gamma)
        for index, value in zip((even, odd), sums, strict=True):
            loop.store(h, index, backend.fit(loop, value, takes))

    return dot_kernel(name, target, residue, rank=rank, lanes=1)


def dot_kernel(
    name: str,
    target: Target,
    residue: Callable[[Loop, Array, Vectors, int, Sequence[int]], None],
    *,
    rank: int,
    lanes: int,
) -> Kernel:
    """`residue` makes one residue of h, by its number. An element has `lanes` coefficients."""
    size = 2 * lanes
    h = Array("h", "a0", size)
    fs = [Array(f"f{i}" if i else "f", "a1", size, i * POLYNOMIAL_BYTES) for i in range(rank)]
    gs = [Array(f"g{i}" if i else "g", "a2", size, i * POLYNOMIAL_BYTES) for i in range(rank)]

    def body(loop: Loop, number: int) -> None:
        gammas = MLKEM.gammas[number :: FACTORS // loop.count]
        residue(loop, h, list(zip(fs, gs, strict=True)), number, gammas)

    transformed = library_backend(target, MLKEM).transformed
    summary = [
        f"h = the sum of f[i] g[i] over {rank} products of transforms.",
        f"Takes f in {DECODED}. Takes g and gives h in {transformed}.",
    ]
    arrays = dict.fromkeys([h, *fs, *gs], 2 // lanes)
    limit = product_limit(target)
    return elementwise_kernel(name, summary, arrays, body, groups=FACTORS, limit=limit)


def _by_products(loop: Loop, backend: Backend, terms: Terms, gamma: Value) -> TwoValues:
    """Without modular instructions, whole products are added: a word has room for them all."""
    is_modular = isinstance(backend, ModularBackend)
    sums: dict[str, Value] = {}

    def add_product(name: str, a: Value, b: Value) -> None:
        value = backend.product(loop, a, b) if is_modular else loop.mul(a, b, "product")
        if name in sums:
            total = sums[name]
            value = backend.add(loop, total, value) if is_modular else loop.add(total, value, name)
        sums[name] = value

    for f0, g0, g1, f1 in terms:
        add_product("even", f0, g0)
        add_product("odd", f0, g1)
        add_product("odd", f1, g0)
        add_product("X^2", f1, g1)
    add_product("even", sums["X^2"] if is_modular else backend.shrink(loop, sums["X^2"]), gamma)
    return sums["even"], sums["odd"]


def _by_butterflies(loop: Loop, backend: ModularBackend, terms: Terms, gamma: Value) -> TwoValues:
    """A butterfly multiplies and adds, but overwrites a factor: so only at that one's last use."""
    (f0, g0, g1, f1) = next(terms := iter(terms))
    even, top = backend.product(loop, f0, g0), backend.product(loop, f1, g1)
    odd = backend.accumulate(loop, backend.product(loop, f0, g1), f1, g0)
    for f0, g0, g1, f1 in terms:
        even = backend.add(loop, even, backend.product(loop, f0, g0))
        odd = backend.accumulate(loop, odd, f0, g1)
        top = backend.accumulate(loop, top, g1, f1)
        odd = backend.accumulate(loop, odd, f1, g0)
    return backend.accumulate(loop, even, top, gamma), odd
