"""The part of `lattice` that was made for ML-DSA."""

from pqcore.isa.extension import Extension


def extensions(butterfly_latency: int) -> tuple[Extension, ...]:
    return ()
