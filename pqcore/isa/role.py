"""What an instruction does in arithmetic mod q, for kernel generators and simulators to rely on."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

from pqcore.errors import PqcoreError, unknown
from pqcore.isa.fields import signed
from pqcore.isa.provider import DEFAULT_RANK, check_rank

MODULUS_BITS = 24

# The mathematics of each, and which of its operands are only ever multiplied.
_OPERATIONS: dict[str, tuple[Callable[..., tuple[int, ...]], tuple[bool, ...]]] = {
    "add": (lambda a, b: (a + b,), (False, False)),
    "sub": (lambda a, b: (a - b,), (False, False)),
    "mul": (lambda a, b: (a * b,), (True, True)),
    "ct": (lambda a, b, z: (a + b * z, a - b * z), (False, True, True)),
    "gs": (lambda a, b, z: (a + b, (a - b) * z), (False, False, True)),
}


@dataclass(frozen=True)
class Role:
    """`operation` is add, sub, mul, or the butterfly ct or gs. Its results are in [0, q).

    The operands a, b and z come in the order of the instruction's `reads`, and the results in that
    of its `writes`. `takes` is the range of an operand, by default [0, q). `factors` may be a
    wider one, for the operands that are only multiplied. `rank` is as for a Provider.
    """

    operation: str
    q: int
    _: KW_ONLY
    takes: range = range(0)
    factors: range = range(0)
    rank: int = DEFAULT_RANK

    def __post_init__(self) -> None:
        if self.operation not in _OPERATIONS:
            raise unknown("role", self.operation, _OPERATIONS)
        if type(self.q) is not int or not 2 < self.q < 1 << MODULUS_BITS:
            raise PqcoreError(f"a role's q is from 3 to 2^{MODULUS_BITS} - 1, not {self.q!r}.")
        check_rank(self.rank)
        object.__setattr__(self, "takes", self.takes or range(self.q))
        object.__setattr__(self, "factors", self.factors or self.takes)
        for name, values in (("takes", self.takes), ("factors", self.factors)):
            is_range = isinstance(values, range) and values.step == 1
            if not is_range or not -(2**31) <= values[0] <= 0 < self.q <= values.stop <= 2**31:
                raise PqcoreError(
                    f"a role's `{name}` is a range of signed words that includes [0, q), such as "
                    f"range({1 - self.q}, {self.q}), not {values!r}."
                )

    @property
    def operands(self) -> tuple[range, ...]:
        """The signed values that each may have."""
        _, multiplied = _OPERATIONS[self.operation]
        return tuple(self.factors if each else self.takes for each in multiplied)

    def is_defined_for(self, *words: int) -> bool:
        return all(signed(x) in values for x, values in zip(words, self.operands, strict=True))

    def results(self, *words: int) -> tuple[int, ...]:
        formula, _ = _OPERATIONS[self.operation]
        return tuple(each % self.q for each in formula(*map(signed, words)))


def edges(values: range, q: int) -> list[int]:
    """The operands at which arithmetic mod q is most likely to be wrong."""
    near = (values[0], -q, 1 - q, -1, 0, 1, q // 2, q // 2 + 1, q - 1, q, values[-1])
    return sorted({each for each in near if each in values})


@dataclass(frozen=True)
class Domain:
    """An instruction is right mod q while each signed lane of its operands is among `values`.

    Simulators stop a program that gets a wrong residue from other operands.
    """

    q: int
    values: range
    _: KW_ONLY
    lane_bits: int = 32
    is_lazy: bool = False  # its results are only congruent, and need not be in [0, q)

    def __post_init__(self) -> None:
        if self.lane_bits not in (16, 32):
            raise PqcoreError(f"a domain's lane_bits is 16 or 32, not {self.lane_bits!r}.")
        q, values, half = self.q, self.values, 1 << self.lane_bits - 1
        is_range = type(q) is int and isinstance(values, range) and values.step == 1
        if not is_range or not -half <= values.start < values.start + q <= values.stop <= half:
            raise PqcoreError(
                "a domain is a modulus and a range of signed lanes that has every residue, as in "
                f"Domain(3329, range(3329)), not {q!r} and {values!r}."
            )

    @property
    def shifts(self) -> range:
        return range(0, 32, self.lane_bits)

    def lanes(self, word: int) -> list[int]:
        return [signed(word >> shift, self.lane_bits) for shift in self.shifts]

    def reduced(self, word: int) -> int:
        """The same residues, with each lane among `values`, and in [0, q) if that is."""
        least = 0 if 0 in self.values and self.q - 1 in self.values else self.values.start
        lanes = ((lane - least) % self.q + least for lane in self.lanes(word))
        mask = (1 << self.lane_bits) - 1
        return sum((lane & mask) << shift for lane, shift in zip(lanes, self.shifts, strict=True))
