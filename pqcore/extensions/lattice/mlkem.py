"""The part of `lattice` that was made for ML-KEM."""

from pqcore.isa.extension import Extension


def extensions(butterfly_latency: int) -> tuple[Extension, ...]:
    return ()
