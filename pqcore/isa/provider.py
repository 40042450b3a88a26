"""How an extension offers the library a faster way to do something."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from pqcore.errors import PqcoreError, user_location

DEFAULT_RANK = 100  # above every built-in provider, so that a new one is tried at once


def check_rank(rank: object) -> None:
    if type(rank) is not int or rank < 1:
        raise PqcoreError(f"rank is a whole number, 1 or more, not {rank!r}.")


@dataclass(frozen=True, eq=False)
class Provider:
    """One way to do each of `names`, which docs/primitives.md lists.

    For a primitive, `source` is a C or assembly file, named from the folder of the file that makes
    this record, or a function from the Config to a Kernel or to assembly text. For a step of the
    generated kernels, it is a function or class of the form that the step states.

    Among the providers whose `needs` the core has, that of the highest `rank` wins. A primitive
    that cannot take all of the usual coefficients or transforms states the widest that it `takes`,
    and the other primitives then keep within that range. One that `gives` less than the usual
    range may say so, and the others then keep within that too, and rely on it.
    """

    names: Sequence[str]
    source: str | PathLike[str] | Callable[..., Any]
    _: KW_ONLY
    needs: Sequence[str] = ()
    takes: range | None = None
    gives: range | None = None
    rank: int = DEFAULT_RANK
    location: str = field(default_factory=user_location, repr=False)

    def __post_init__(self) -> None:
        for name in ("names", "needs"):
            given = getattr(self, name)
            words = tuple(given) if isinstance(given, list | tuple) else (given,)
            if not all(isinstance(each, str) for each in words):
                raise PqcoreError(f"a provider's {name} are a list of strings, not {given!r:.80}.")
            object.__setattr__(self, name, words)
        if not isinstance(self.source, str | PathLike) and not callable(self.source):
            raise PqcoreError(f"a source is a file's name or a function, not {self.source!r}.")
        for name, values in (("takes", self.takes), ("gives", self.gives)):
            if values is not None and not (isinstance(values, range) and values):
                raise PqcoreError(f"`{name}` is a range, such as range(3329), not {values!r}.")
        check_rank(self.rank)

    @property
    def folder(self) -> Path:
        return Path(self.location.rpartition(":")[0]).parent
