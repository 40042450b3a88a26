"""The one rule for the ranges in which the library's primitives pass polynomials to each other."""

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.target import Target
from pqcore.primitives.backends import Backend, backend_for
from pqcore.primitives.choice import chosen
from pqcore.primitives.contract import Range, Shared
from pqcore.reference import Ring


def library_backend(target: Target, ring: Ring) -> Backend:
    """The back end's own ranges, narrowed to what every chosen provider `takes` and `gives`."""
    from pqcore.primitives.catalogue import CONTRACTS  # whose generators call this function

    backend = backend_for(target, ring.q)
    ranges = {
        Shared.COEFFICIENTS: backend.coefficients,
        Shared.TRANSFORM: backend.transformed,
        Shared.PRODUCT: backend.transformed,
    }
    for contract in CONTRACTS.values():
        if contract.ring == ring and (offer := chosen(target, contract.name)):
            for buffer in contract.buffers:
                taken = [*buffer.takes]
                if Shared.TRANSFORM in taken:  # which a caller may have made by a product
                    taken.append(Shared.PRODUCT)
                _narrow(ranges, taken, offer.provider.takes)
                _narrow(ranges, buffer.gives, offer.provider.gives)
    backend.coefficients = ranges[Shared.COEFFICIENTS]
    backend.transformed = ranges[Shared.TRANSFORM] & ranges[Shared.PRODUCT]
    backend.products = ranges[Shared.PRODUCT]
    return backend


def _narrow(ranges: dict[Shared, Bounds], parts: Range, limit: range | None) -> None:
    for part in parts:
        if limit and isinstance(part, Shared):
            ranges[part] &= Bounds.of(limit)
