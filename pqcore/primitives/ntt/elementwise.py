"""The kernels that make one pass along their polynomials: product, add, sub and reduce."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pqcore.codegen.kernel.loop import Array, Kernel, Loop
from pqcore.codegen.kernel.unrolling import (
    ELEMENTWISE_LIMIT,
    POINTWISE_LIMIT,
    elementwise_kernel,
    product_limit,
)
from pqcore.codegen.target import Target
from pqcore.primitives.backends.base import Backend, Factor
from pqcore.primitives.contract import Shared
from pqcore.reference import Ring


def _splits_fully(ring: Ring) -> bool:
    return 1 << ring.layers == ring.n


def product_name(prefix: str, ring: Ring) -> str:
    return f"{prefix}_{'pointwise' if _splits_fully(ring) else 'basemul'}"


def product(name: str, ring: Ring, backend: Backend, target: Target) -> Kernel:
    """Pointwise if the NTT splits the ring fully, and otherwise two coefficients at a time."""
    arrays = h, f, g = arrays_of("hfg", backend.size)
    bounds = backend.takes(backend.ranges[Shared.PRODUCT])

    def pointwise(loop: Loop, index: int) -> None:
        a, b = loop.load(f, index, bounds), loop.load(g, index, bounds)
        loop.store(h, index, backend.product_within(loop, a, b, bounds))

    def two_products(loop: Loop, index: int) -> None:
        """Neighbouring residues are taken mod X^2 - zeta and mod X^2 + zeta."""
        zeta = Factor("zeta", ring.gammas[index // 2 :: ring.n // loop.count // 2])
        for first, sign in ((index, 1), (index + 2, -1)):
            loop.topic = f"h[{first}] and h[{first + 1}]"
            f1, g1, f0, g0 = (loop.load(x, first + i, bounds) for i in (1, 0) for x in (f, g))
            for i, value in enumerate(backend.linear_product(loop, (f0, f1), (g0, g1), zeta, sign)):
                loop.store(h, first + i, backend.fit(loop, value, bounds))

    stride, step = (1, pointwise) if _splits_fully(ring) else (4, two_products)
    summary = [
        f"h = f g for two transforms, n = {ring.n}, q = {ring.q}.",
        f"Arithmetic: {backend.description}. Takes and gives {bounds}.",
    ]
    # A pointwise product is short, and a longer body pays for the checks at its entry.
    limit = max(product_limit(target), POINTWISE_LIMIT if _splits_fully(ring) else 0)
    return one_pass(name, arrays, summary, ring.n, stride, step, limit)


def add_or_sub(name: str, ring: Ring, backend: Backend, *, subtract: bool) -> Kernel:
    arrays = h, f, g = arrays_of("hfg", backend.size)
    takes = backend.takes(*backend.ranges.values())

    def step(loop: Loop, index: int) -> None:
        a, b = loop.load(f, index, takes), loop.load(g, index, takes)
        if takes in backend.summands:
            result = backend.sub(loop, a, b) if subtract else backend.add(loop, a, b)
        else:
            exact = loop.sub(a, b, "difference") if subtract else loop.add(a, b, "sum")
            result = backend.reduce(loop, exact)
        loop.store(h, index, result)

    summary = [
        f"h = f {'-' if subtract else '+'} g.",
        f"Arithmetic: {backend.description}. Takes {takes}, gives {backend.canonical}.",
    ]
    return one_pass(name, arrays, summary, ring.n, 1, step)


def reduce(name: str, ring: Ring, backend: Backend) -> Kernel:
    arrays = (f,) = arrays_of("f", backend.size)

    def step(loop: Loop, index: int) -> None:
        loop.store(f, index, backend.reduce(loop, loop.load(f, index, backend.storable)))

    summary = [f"Reduces any values to {backend.canonical}, in place."]
    return one_pass(name, arrays, summary, ring.n, 1, step)


def arrays_of(names: str, size: int) -> list[Array]:
    return [Array(name, f"a{position}", size) for position, name in enumerate(names)]


def one_pass(
    name: str,
    arrays: Sequence[Array],
    summary: Sequence[str],
    length: int,
    stride: int,
    step: Callable[[Loop, int], None],
    limit: int = ELEMENTWISE_LIMIT,
) -> Kernel:
    """`step` handles the `stride` elements from an index on; the arrays have `length` of them."""
    kernel = elementwise_kernel(
        name,
        summary,
        dict.fromkeys(arrays, stride),
        lambda loop, group: step(loop, group * stride),
        groups=length // stride,
        limit=limit,
    )
    return replace(kernel, wipes=True)
