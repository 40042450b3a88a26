"""The record of a primitive: its C signature, the ranges of its arguments, and its oracle."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum
from random import Random
from typing import Any

from pqcore.codegen.kernel.bounds import Bounds
from pqcore.codegen.kernel.entry import NO_ENTRY, Entry
from pqcore.codegen.kernel.loop import Kernel
from pqcore.codegen.target import Target
from pqcore.reference import Ring


class Shared(Enum):
    """The ranges in which a ring's primitives pass polynomials. They depend on the core."""

    COEFFICIENTS = "coefficients"  # from the inverse NTT
    TRANSFORM = "a transform"  # from the NTT
    PRODUCT = "a product"  # of two transforms. It includes TRANSFORM


Range = Sequence[Bounds | Shared]  # all that lies in any of these, or between them


@dataclass(frozen=True)
class Buffer:
    """A pointer to `count` values of `bits` bits, packed lowest first, and 4-byte aligned.

    It is read if it `takes` a range, and written if it `gives` one.
    """

    name: str
    c_type: str
    bits: int
    count: int
    _: KW_ONLY
    takes: Range = ()
    gives: Range = ()
    slack: int = 0  # values after its end that may be spoilt

    @property
    def is_polynomial(self) -> bool:
        """Then its values are signed, and a result need only be congruent mod q."""
        return self.c_type.startswith("int")

    @property
    def declaration(self) -> str:
        return f"{'' if self.gives else 'const '}{self.c_type} *{self.name}"


@dataclass(frozen=True)
class Word:
    name: str
    values: Sequence[int]

    @property
    def declaration(self) -> str:
        return f"uint32_t {self.name}"


def polynomials(
    ring: Ring, name: str, *, takes: Range = (), gives: Range = (), count: int = 1
) -> Buffer:
    bits = 16 if ring.q < 1 << 15 else 32
    return Buffer(name, f"int{bits}_t", bits, count * ring.n, takes=takes, gives=gives)


def read(name: str, c_type: str, bits: int, count: int) -> Buffer:
    return Buffer(name, c_type, bits, count, takes=[Bounds.unsigned(bits)])


def written(name: str, c_type: str, bits: int, count: int) -> Buffer:
    return Buffer(name, c_type, bits, count, gives=[Bounds.unsigned(bits)])


@dataclass(frozen=True)
class Contract:
    """`oracle` takes each word, and a list for each buffer that is read. It gives a tuple: a list
    for each buffer that is written, and then any value that is returned. There, None allows
    anything, a range allows its members, and True or False stand for non-zero and zero.
    """

    name: str
    summary: str
    arguments: Sequence[Buffer | Word]
    oracle: Callable[..., tuple[Any, ...]]
    _: KW_ONLY
    returns: str = "void"
    ring: Ring | None = None
    may_alias: bool = False  # its first argument may be the same array as either other
    # Inputs that random ones would miss. A residue stands for any congruent value in range.
    more_cases: Callable[[Random], Iterable[Sequence[Any]]] = lambda random: ()
    # The same contract for other sizes of buffer. Each gets one random case and its `more_cases`.
    other_sizes: Sequence["Contract"] = ()
    max_cycles: int = 3_000_000  # of one call: several times what plain C takes
    # What makes it on a core with no provider. With none, firmware/lib has a file of its name.
    generator: Callable[[str, Target], Kernel] | None = None
    is_generated_for: Callable[[Target], bool] = lambda target: True  # others get that file too
    entry: Entry = NO_ENTRY
    # A public or stateful primitive has a header that is written by hand, and may be several
    # functions. `arguments` are then those of `caller`, if it is tested through one.
    header: str = ""
    suffixes: Sequence[str] = ("",)
    caller: str = ""

    @property
    def functions(self) -> list[str]:
        return [self.name + suffix for suffix in self.suffixes]

    @property
    def signature(self) -> str:
        parameters = ", ".join(each.declaration for each in self.arguments)
        return f"{self.returns} {self.caller or self.name}({parameters})"

    @property
    def buffers(self) -> list[Buffer]:
        return [each for each in self.arguments if isinstance(each, Buffer)]


def in_rows(values: Iterable[int], random: Random, length: int = 256) -> list[list[int]]:
    """All of them, shuffled, in as many polynomials as they need."""
    pool = list(values)
    pool += random.choices(pool, k=-len(pool) % length)
    random.shuffle(pool)
    return [pool[start : start + length] for start in range(0, len(pool), length)]
