"""A kernel before scheduling: its loops, or its stretches of straight code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pqcore.codegen.kernel.block import Block
from pqcore.codegen.kernel.bounds import IMMEDIATE, WORD, Bounds
from pqcore.codegen.kernel.ops import WORD_BYTES, Address, Constant, Op, Value, load, store
from pqcore.codegen.kernel.stretch import Stretch
from pqcore.isa.instruction import Instruction

REACH = 1 << 12  # bytes that the offsets from one pointer can cover
ACCUMULATOR = "t2"
# For what lies beyond an argument's reach.
FAR_POINTERS = ("t6", "t5", "t4", "t3", "a7", "a6", "a5", "a4")


@dataclass(frozen=True)
class Array:
    """An argument: its C name, the register that points to it, and its element's bytes."""

    name: str
    pointer: str
    size: int
    offset: int = 0  # bytes from the pointer, which several arrays may share
    signed: bool = True

    @property
    def bounds(self) -> Bounds:
        narrow = not self.signed and self.size < WORD_BYTES
        return (Bounds.unsigned if narrow else Bounds.signed)(8 * self.size)

    @property
    def width_letter(self) -> str:
        return {1: "b", 2: "h", 4: "w"}[self.size]


class Loop(Block):
    """A body that runs `count` times, while each pointer advances by its bytes in `steps`.

    Its values fit the registers. It stores an element at most once, and computes it from every
    load of that position; then an output may also be one of the inputs.
    """

    def __init__(self, title: str, *, count: int, steps: Mapping[str, int]) -> None:
        super().__init__()
        self.title = title
        self.count = count
        self.steps = dict(steps)
        self.far_pointers: dict[Address, str] = {}  # by what each points to
        self.multiplier: Instruction | None = None  # may make a constant from two others
        self._constants: dict[tuple[int, ...], Constant] = {}

    def offsets(self, pointer: str) -> Bounds:
        addresses = (address for op in self.ops if (address := op.address))
        offsets = [each.offset for each in addresses if each.pointer == pointer] or [0]
        return Bounds(min(offsets), max(offsets))

    def origin(self, pointer: str) -> int:
        """Where it starts: past the first element, if the last is beyond an offset."""
        return max(0, self.offsets(pointer).high - IMMEDIATE.high + 3) // 4 * 4

    @property
    def fixed_registers(self) -> set[str]:
        named = (each for op in self.ops for each in op.operands if isinstance(each, str))
        return {*self.steps, *named}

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

    def load(self, array: Array, index: int, bounds: Bounds | None = None) -> Value:
        value = Value(array.bounds.require(bounds or array.bounds))
        mnemonic = f"l{array.width_letter}u" if array.bounds.low == 0 else f"l{array.width_letter}"
        self.ops.append(
            load(value, self._address(array, index), f"{array.name}[{index}]", mnemonic)
        )
        return value

    def store(self, array: Array, index: int, value: Value) -> None:
        array.bounds.require(value.bounds)
        address, comment = self._address(array, index), f"{array.name}[{index}]"
        self.ops.append(store(value, address, comment, f"s{array.width_letter}"))

    def accumulate(self, mnemonic: str, value: Value, role: str) -> None:
        """Adds, ors or xors `value` into what the kernel returns, which starts at 0."""
        self.ops.append(
            Op(
                mnemonic=mnemonic,
                operands=(ACCUMULATOR, ACCUMULATOR, value),
                sources=(value,),
                comment=self._comment(role),
            )
        )

    def _address(self, array: Array, index: int) -> Address:
        windows, offset = divmod(array.offset + index * array.size, REACH)
        if not windows:
            return Address(array.pointer, offset)
        start = Address(array.pointer, windows * REACH)
        if start not in self.far_pointers:
            self.far_pointers[start] = FAR_POINTERS[len(self.far_pointers)]
            self.steps[self.far_pointers[start]] = self.steps[array.pointer]
        return Address(self.far_pointers[start], offset)


@dataclass(frozen=True, kw_only=True)
class Kernel:
    """One C function."""

    name: str
    arguments: Sequence[Array]
    summary: Sequence[str]  # lines for its heading
    loops: Sequence[Loop] = ()
    stretches: Sequence[Stretch] = ()  # in place of loops
    wipes: bool = False  # it leaves none of its values behind: see wiping.py
