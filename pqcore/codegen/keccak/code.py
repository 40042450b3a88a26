"""Straight-line code, before and after it has registers."""

from dataclasses import dataclass, field
from functools import cached_property

from pqcore.codegen.kernel.assembly import line

WORD_BITS = 32


@dataclass(frozen=True)
class Address:
    base: str
    offset: int


@dataclass(eq=False)
class Word:
    """A value that is written once."""

    home: Address | None = None  # where it goes when it loses its register; by default, the stack
    register: str | None = None  # the one that it would like


@dataclass(frozen=True)
class Step:
    """With no mnemonic, it only brings its sources into registers."""

    mnemonic: str | None
    result: Word | None
    sources: tuple[Word, ...]
    immediate: int | None = None
    comment: str = ""


@dataclass
class Block:
    steps: list[Step] = field(default_factory=list)
    comment: str = ""  # for the steps that follow

    def compute(self, mnemonic: str, *sources: Word, immediate: int | None = None) -> Word:
        result = Word()
        self.steps.append(Step(mnemonic, result, sources, immediate, self.comment))
        return result

    def invert(self, word: Word) -> Word:
        return self.compute("xori", word, immediate=-1)

    def fetch(self, *words: Word) -> None:
        self.steps.append(Step(None, None, words))


@dataclass(frozen=True, eq=False)
class Op:
    """One instruction."""

    mnemonic: str
    target: str | None
    sources: tuple[str, ...] = ()
    last: Address | int | None = None  # the operand after the registers
    comment: str = ""

    @cached_property
    def reads(self) -> set[str | Address]:
        if not isinstance(self.last, Address):
            return {*self.sources}
        return {self.last.base, *(self.sources if self.target is None else [self.last])}

    @cached_property
    def writes(self) -> str | Address:
        written = self.target or self.last
        assert isinstance(written, str | Address)
        return written

    @cached_property
    def text(self) -> str:
        last = self.last
        tail = f"{last.offset}({last.base})" if isinstance(last, Address) else last
        operands = [str(each) for each in (self.target, *self.sources, tail) if each is not None]
        return line(self.mnemonic, ", ".join(operands), self.comment)
