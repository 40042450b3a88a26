"""Which memories a generated core has inside it."""

from dataclasses import dataclass

from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.isa.fields import WORD_MASK
from pqcore.memory_map import KIB, MIB, RAM_BASE, Region, format_size, size_in_bytes
from pqcore.soc.icache import LINE_BYTES

ICACHE_SIZES = (2 * LINE_BYTES, 256 * KIB)  # the least and the most
TCM_SIZES = (KIB, 4 * MIB)

# By the instructions that issue in a cycle. A paired core's kernels are unrolled much further.
DEFAULT_ICACHE = {1: 4 * KIB, 2: 16 * KIB}


@dataclass(frozen=True, kw_only=True)
class Memories:
    icache: int = 0  # bytes
    tcm: Region | None = None
    tcm_port: bool = False  # a Wishbone slave, through which other masters reach the TCM

    def __str__(self) -> str:
        cache = f"{format_size(self.icache)} of" if self.icache else "no"
        words = f"{cache} instruction cache"
        if self.tcm:
            words += f", {format_size(self.tcm.size)} of local memory at {self.tcm.base:#010x}"
        return words


def memories_for(
    config: Config,
    *,
    icache: object = None,
    tcm: object = 0,
    tcm_address: int | None = None,
    tcm_port: bool = False,
) -> Memories:
    """From what a user gave. A size is a number or text such as "16K", and 0 leaves one out."""
    if icache is None:
        icache = DEFAULT_ICACHE[config.issue_width]
    cache_size = _power_of_two("the instruction cache", icache, ICACHE_SIZES)
    size = _power_of_two("local memory", tcm, TCM_SIZES)
    if not size:
        if tcm_port:
            raise PqcoreError("there is no local memory to give a port. Add --tcm SIZE.")
        return Memories(icache=cache_size)

    base = RAM_BASE if tcm_address is None else tcm_address
    if base % size or not 0 <= base <= WORD_MASK:
        nearest = min(max(base, 0), WORD_MASK) // size * size
        raise PqcoreError(
            f"{format_size(size)} of local memory cannot start at {base:#x}. Give a 32-bit address "
            f"that is aligned to its size: a multiple of {size:#x}, such as {nearest:#x}."
        )
    return Memories(icache=cache_size, tcm=Region(base, size), tcm_port=tcm_port)


def _power_of_two(what: str, given: object, limits: tuple[int, int]) -> int:
    size, (least, most) = size_in_bytes(given), limits
    if size is not None and (size == 0 or (size.bit_count() == 1 and least <= size <= most)):
        return size
    example = min(max(1 << ((size or 16 * KIB) - 1).bit_length(), least), most)
    raise PqcoreError(
        f"the size of {what} must be a power of two from {format_size(least)} to "
        f"{format_size(most)}, such as {format_size(example)}, or 0 for none, not {given!r}."
    )
