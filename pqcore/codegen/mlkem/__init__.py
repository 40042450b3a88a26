"""ML-KEM's generated primitives, beyond those of <pqcore/ntt.h>."""

from collections.abc import Callable

from pqcore.config import Config


def library_kernels(config: Config) -> dict[str, Callable[[], str]]:
    return {}
