"""What the kernel compiler needs to know of a core. A Config has all of it."""

from functools import cached_property
from typing import Protocol, runtime_checkable

from pqcore.isa.extension import Extension
from pqcore.isa.instruction import Instruction
from pqcore.memory_map import Region
from pqcore.timing import Timing


@runtime_checkable
class Target(Protocol):
    @cached_property
    def timing(self) -> Timing: ...

    @property
    def ram(self) -> Region: ...

    @cached_property
    def added(self) -> tuple[Extension, ...]: ...

    @cached_property
    def outside(self) -> tuple[Extension, ...]:
        """Those of `added` that are not built in."""
        ...

    @cached_property
    def usable(self) -> dict[str, Instruction]:
        """The instructions that a kernel may use, by mnemonic."""
        ...
