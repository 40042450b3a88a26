"""How long a loop body may grow, in instructions, before its constants are loaded."""

from pqcore.config import Config
from pqcore.memory_map import KIB

ELEMENTWISE_LIMIT = 200  # beyond it, unrolling saves under 2% of the cycles
PASS_LIMIT = 360
# Work overlaps only within a body, and with pairs it costs more to fill and drain one.
PAIRED_LIMIT = 640
SMALL_RAM = 32 * KIB  # too small for a program that links all kernels at that length


def paired_limit(config: Config) -> int:
    """How far a body with many loads and stores to hide may grow, or 0 if none can be hidden."""
    if not config.timing.pairs:
        return 0
    return PASS_LIMIT if config.ram.size <= SMALL_RAM else PAIRED_LIMIT
