"""The functions of <pqcore/ntt.h>."""

from collections.abc import Callable, Iterator
from functools import partial

from pqcore.codegen.kernel import entry
from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.loop import Kernel
from pqcore.codegen.target import Target
from pqcore.primitives.contract import Contract, Range, Shared, polynomials
from pqcore.primitives.ntt import elementwise
from pqcore.primitives.ntt.fusion import parse_fusion
from pqcore.primitives.ntt.transform import transform
from pqcore.primitives.ranges import library_backend
from pqcore.reference import Ring

Values = list[int]


def contracts(prefix: str, ring: Ring) -> Iterator[Contract]:
    signed, canonical = Bounds.around_zero(ring.q - 1), Bounds(0, ring.q - 1)
    bits = polynomials(ring, "f").bits
    contract = partial(Contract, ring=ring, header="pqcore/ntt.h")

    def in_place(
        name: str,
        summary: str,
        ranges: tuple[Range, Range],
        oracle: Callable[[Values], Values],
        generator: Callable[[str, Target], Kernel],
    ) -> Contract:
        f = polynomials(ring, "f", takes=ranges[0], gives=ranges[1])
        return contract(
            name, summary, [f], lambda f: (oracle(f),), generator=generator, entry=entry.IN_PLACE
        )

    def of_two(
        name: str,
        summary: str,
        ranges: tuple[Range, Range],
        oracle: Callable[[Values, Values], Values],
        generator: Callable[[str, Target], Kernel],
    ) -> Contract:
        inputs = (polynomials(ring, each, takes=ranges[0]) for each in "fg")
        return contract(
            name,
            summary,
            [polynomials(ring, "h", gives=ranges[1]), *inputs],
            lambda f, g: (oracle(f, g),),
            may_alias=True,
            generator=generator,
            entry=entry.with_two_inputs(ring.n * bits // 8),
        )

    coefficients, transforms, products = Shared.COEFFICIENTS, Shared.TRANSFORM, Shared.PRODUCT
    yield in_place(
        f"{prefix}_ntt",
        "The NTT, in place",
        ([signed, coefficients], [transforms]),
        ring.ntt,
        partial(_transform, ring, inverse=False),
    )
    yield in_place(
        f"{prefix}_intt",
        "The inverse NTT, in place and fully scaled",
        ([signed, products], [coefficients]),
        ring.intt,
        partial(_transform, ring, inverse=True),
    )
    yield of_two(
        elementwise.product_name(prefix, ring),
        "The product of two transforms",
        ([signed, products], [signed, products]),
        ring.multiply,
        lambda name, target: elementwise.product(name, ring, library_backend(target, ring), target),
    )
    for name, sign in (("add", 1), ("sub", -1)):
        yield of_two(
            f"{prefix}_{name}",
            "f + g" if sign > 0 else "f - g",
            ([signed, coefficients, products], [canonical]),
            lambda f, g, sign=sign: [a + sign * b for a, b in zip(f, g, strict=True)],
            partial(_add_or_sub, ring, subtract=sign < 0),
        )
    yield in_place(
        f"{prefix}_reduce",
        "f mod q, in place",
        ([Bounds.signed(bits)], [canonical]),
        list,
        lambda name, target: elementwise.reduce(name, ring, library_backend(target, ring)),
    )


def _transform(ring: Ring, name: str, target: Target, *, inverse: bool) -> Kernel:
    depths = parse_fusion(None, ring.layers)
    return transform(name, ring, library_backend(target, ring), depths, target, inverse=inverse)


def _add_or_sub(ring: Ring, name: str, target: Target, *, subtract: bool) -> Kernel:
    return elementwise.add_or_sub(name, ring, library_backend(target, ring), subtract=subtract)
