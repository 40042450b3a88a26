"""A user's compiler flags. They apply to the user's sources, and never to the library."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pqcore.errors import PqcoreError

_REFUSED = {
    ("-flto",): "the library is chosen from the symbols of each object. Leave it out.",
    ("-l", "-L"): "give a library's .a file among the sources. The C library is always there.",
    ("-o", "-c", "-S", "-E", "-T"): "pqcore chooses the outputs and the layout. Leave it out.",
}


@dataclass(frozen=True)
class Flags:
    includes: tuple[Path, ...] = ()
    others: tuple[str, ...] = ()

    @classmethod
    def parse(cls, words: Iterable[str]) -> Self:
        if isinstance(words, str):
            raise PqcoreError(f'cflags is a list, as in ["-Iinclude", "-Os"], not {words!r}.')
        includes, others = [], []
        for word in (rest := map(str, words)):
            if word.startswith("-I"):
                includes.append(_folder(word[2:] or next(rest, "")))
                continue
            for openings, reason in _REFUSED.items():
                if word.startswith(openings):
                    raise PqcoreError(f"{word} cannot be passed to the compiler: {reason}")
            others.append(word)
        return cls(tuple(includes), tuple(others))

    def __bool__(self) -> bool:
        return bool(self.includes or self.others)

    def refuse(self, suite: str) -> None:
        """They would change only its harness, and so mislabel its figures."""
        if self:
            raise PqcoreError(f"compiler flags are for your own files. Leave them out for {suite}.")

    def for_compiler(self, *, is_cxx: bool) -> list[str]:
        """A `-std=` applies to the sources of its own language."""
        others = [each for each in self.others if each not in self.for_linker]
        others = [x for x in others if not x.startswith("-std=") or ("++" in x) == is_cxx]
        return [*others, *(f"-I{folder}" for folder in self.includes)]

    @property
    def for_linker(self) -> list[str]:
        return [each for each in self.others if each.startswith("-Wl,")]

    def __str__(self) -> str:
        """For reports. It leaves the folders out, since they say nothing of the code."""
        return " ".join(self.others)


NO_FLAGS = Flags()


def _folder(name: str) -> Path:
    if not name or not Path(name).is_dir():
        raise PqcoreError(f"-I takes a folder of headers, and {name!r} is not one. Check its name.")
    return Path(name).absolute()
