"""A kernel before scheduling: loops of instructions on values that have no registers yet."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pqcore.codegen.ntt.bounds import IMMEDIATE, WORD, Bounds

WORD_BYTES = 4


@dataclass(eq=False)
class Value:
    """Written once, by one instruction."""

    bounds: Bounds = WORD


@dataclass(eq=False, kw_only=True)
class Constant(Value):
    """Known in advance. constants.py decides whether it lives in a register or in a table."""

    name: str
    words: tuple[int, ...]  # one for each iteration

    @property
    def invariant(self) -> bool:
        return len(set(self.words)) == 1


@dataclass(frozen=True)
class Array:
    """A polynomial argument: its C name, the register that points to it, its element's bytes."""

    name: str
    pointer: str
    size: int


@dataclass(frozen=True)
class Address:
    pointer: str
    offset: int


@dataclass(eq=False, kw_only=True)
class Op:
    mnemonic: str
    operands: tuple[Value | Address | int | str, ...]  # in assembly order
    sources: tuple[Value, ...] = ()
    results: tuple[Value, ...] = ()
    in_place: bool = False  # each result overwrites the source in the same position
    is_branch: bool = False  # it closes the loop, so it stays last
    comment: str = ""

    @property
    def overwritten(self) -> tuple[Value, ...]:
        return self.sources[: len(self.results)] if self.in_place else ()

    @cached_property
    def variables(self) -> set[Value]:
        """The sources that hold a register only until their last use."""
        return {source for source in self.sources if not isinstance(source, Constant)}

    @cached_property
    def constants(self) -> list[Constant]:
        return [each for each in dict.fromkeys(self.sources) if isinstance(each, Constant)]

    @property
    def address(self) -> Address | None:
        """Where it loads or stores."""
        return last if isinstance(last := self.operands[-1], Address) else None

    def substituted(self, values: Mapping[Value, Value]) -> "Op":
        """The same instruction, reading other values in place of some of its sources."""
        if values.keys().isdisjoint(self.sources):
            return self
        operands = (values.get(x, x) if isinstance(x, Value) else x for x in self.operands)
        sources = (values.get(source, source) for source in self.sources)
        return replace(self, operands=tuple(operands), sources=tuple(sources))


@dataclass(eq=False, kw_only=True)
class Advance(Op):
    """Moves a pointer on to the next iteration early. The offsets after it make up for that."""

    pointer: str


@dataclass(frozen=True)
class Multiplier:
    """An instruction that multiplies two constants into a third, and what it computes."""

    mnemonic: str
    function: Callable[[int, int], int]


class Loop:
    """A body that runs `count` times, while each of `pointers` advances by `step` bytes.

    Only values order the instructions. So a body stores an element at most once, and computes it
    from every load of that position; then an output may also be one of the inputs.
    """

    def __init__(self, title: str, *, count: int, pointers: Sequence[str], step: int) -> None:
        self.title = title
        self.count = count
        self.pointers = pointers
        self.step = step
        self.ops: list[Op] = []
        self.topic = ""  # starts the comment of each computation that follows
        self.multiplier: Multiplier | None = None
        self._constants: dict[tuple[int, ...], Constant] = {}

    @property
    def origin(self) -> int:
        """Where the pointers start: past the first element, if the last is beyond an offset."""
        furthest = max(address.offset for op in self.ops if (address := op.address))
        return 0 if furthest <= IMMEDIATE.high else -IMMEDIATE.low

    @property
    def is_memory_heavy(self) -> bool:
        """Whether loads and stores are more than a third of its instructions."""
        return 3 * sum(op.address is not None for op in self.ops) > len(self.ops)

    def constant(self, name: str, words: int | Sequence[int]) -> Constant:
        """One word for all iterations, or one for each. Words wrap to signed 32 bits."""
        words = [words] * self.count if isinstance(words, int) else words
        words = tuple((word - WORD.low) % (1 << 32) + WORD.low for word in words)
        constant = Constant(Bounds(min(words), max(words)), name=name, words=words)
        return self._constants.setdefault(words, constant)

    def load(self, array: Array, index: int, bounds: Bounds) -> Value:
        value = Value(Bounds.signed(8 * array.size).require(bounds))
        self.ops.append(
            Op(
                mnemonic="lw" if array.size == WORD_BYTES else "lh",
                operands=(value, Address(array.pointer, index * array.size)),
                results=(value,),
                comment=f"{array.name}[{index}]",
            )
        )
        return value

    def store(self, array: Array, index: int, value: Value) -> None:
        Bounds.signed(8 * array.size).require(value.bounds)
        self.ops.append(
            Op(
                mnemonic="sw" if array.size == WORD_BYTES else "sh",
                operands=(value, Address(array.pointer, index * array.size)),
                sources=(value,),
                comment=f"{array.name}[{index}]",
            )
        )

    def compute(
        self, mnemonic: str, a: Value, b: Value | int, role: str, bounds: Bounds = WORD
    ) -> Value:
        """Any two-source instruction. The caller vouches for `bounds`; by default, it may wrap."""
        result = Value(WORD.require(bounds))
        self.ops.append(
            Op(
                mnemonic=mnemonic,
                operands=(result, a, b),
                sources=(a,) if isinstance(b, int) else (a, b),
                results=(result,),
                comment=f"{self.topic}: {role}",
            )
        )
        return result

    def butterfly(
        self, mnemonic: str, a: Value, b: Value, z: Value, bounds: tuple[Bounds, Bounds]
    ) -> tuple[Value, Value]:
        """A two-result instruction. It overwrites `a` and `b`, so this must be their last use."""
        results = Value(WORD.require(bounds[0])), Value(WORD.require(bounds[1]))
        self.ops.append(
            Op(
                mnemonic=mnemonic,
                operands=(a, b, z),
                sources=(a, b, z),
                results=results,
                in_place=True,
                comment=self.topic,
            )
        )
        return results

    # These three are exact: they refuse operands that could overflow.

    def add(self, a: Value, b: Value, role: str) -> Value:
        return self.compute("add", a, b, role, a.bounds + b.bounds)

    def sub(self, a: Value, b: Value, role: str) -> Value:
        return self.compute("sub", a, b, role, a.bounds - b.bounds)

    def mul(self, a: Value, b: Value, role: str) -> Value:
        return self.compute("mul", a, b, role, a.bounds * b.bounds)


@dataclass(frozen=True, kw_only=True)
class Kernel:
    """One C function."""

    name: str
    arguments: Sequence[Array]  # only the first is written
    summary: Sequence[str]  # lines for its heading
    loops: Sequence[Loop]
