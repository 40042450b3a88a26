"""The record from which an instruction's decoding, hazards, intrinsic, macro and model follow."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property

from pqcore.errors import PqcoreError, blame, blamed, user_location
from pqcore.isa.fields import (
    IMM_I,
    IMMEDIATE_PLACES,
    REGISTER_FIELDS,
    SELECTORS,
    WORD_MASK,
    Field,
    Pattern,
)
from pqcore.isa.role import Domain, Role

MAX_SOURCES = 3
MAX_RESULTS = 2
READ_PORT = {"rs1": 0, "rs2": 1, "rd": 2, "rs3": 2}

_PSEUDO_INSTRUCTIONS = re.compile(
    r"call|tail|j|jr|jump|ret|la|lla|lga|la\.tls\.(gd|ie)|li|mv|move|neg|not|nop|pause|unimp|"
    r"s(eq|ne|lt|gt)z|sgtu?|b(eq|ne|le|ge|lt|gt)z|b(gt|le)u?|[sz]ext\.[bh]|scall|sbreak|"
    r"csrr|csr[wsc]i?|rd(cycle|time|instret)h?"
)

Results = int | Sequence[int] | None


def _from_the_role(*_: int) -> Results:
    """Stands for a `reference` that was not given."""


@dataclass(frozen=True)
class Instruction:
    """One R-type instruction, or an R4-type one if it gives `funct2` and not `funct7`.

    `reads` and `writes` name register fields. `reference` takes the values of `reads`, unsigned
    and in that order, and returns those of `writes`. In assembly, the fields that are only
    written come first, then `reads`. `legal` takes the same arguments as `reference`, and is
    false where a stateful unit raises `illegal`.

    `immediate` is the range of a constant in the word, such as range(32) or range(-2048, 2048).
    That constant is the last operand in assembly, and the last argument of every function.

    An instruction with a `role` needs no `reference`. Without one it is *partial*: its results
    are defined only for the operands that the role takes.
    """

    mnemonic: str
    _: KW_ONLY
    opcode: int
    funct3: int | None = None
    funct7: int | None = None
    funct2: int | None = None
    reads: Sequence[str] = ("rs1", "rs2")
    writes: Sequence[str] = ("rd",)
    immediate: range | None = None
    reference: Callable[..., Results] = _from_the_role
    legal: Callable[..., bool] | None = None
    summary: str = ""
    role: Role | None = None
    domain: Domain | None = None
    immediate_field: Field | None = field(default=None, init=False)
    location: str = field(default_factory=user_location, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        for role in ("reads", "writes"):
            fields = getattr(self, role)
            if not isinstance(fields, Iterable):
                raise PqcoreError(
                    f"instruction {self.mnemonic!r}: {role} must be a list of register fields, "
                    f"not {fields!r}. For none, write {role}=[]."
                )
            object.__setattr__(self, role, (fields,) if isinstance(fields, str) else tuple(fields))
        if isinstance(self.role, Role):
            object.__setattr__(self, "domain", self.domain or Domain(self.role.q, self.role.takes))
            if self.reference is _from_the_role:
                object.__setattr__(self, "reference", self.role.results)
        problem = self._operand_problem() or self._role_problem() or self._encoding_problem()
        if problem := problem or self._place_immediate():
            raise PqcoreError(f"instruction {self.mnemonic!r}: {problem}.")

    def _operand_problem(self) -> str | None:
        # The mnemonic becomes a C function and an assembler macro.
        if not re.fullmatch(r"[a-z][a-z0-9_.]*", str(self.mnemonic)):
            return "a mnemonic is a lower-case letter, then letters, digits, '_' and '.'"
        if _PSEUDO_INSTRUCTIONS.fullmatch(self.mnemonic):
            return "assemblers already use that mnemonic; choose another"
        for role, most in (("reads", MAX_SOURCES), ("writes", MAX_RESULTS)):
            fields = getattr(self, role)
            if len(fields) > most or len(set(fields) & set(REGISTER_FIELDS)) != len(fields):
                return f"{role} takes up to {most} different ones of {', '.join(REGISTER_FIELDS)}"
        if {"rd", "rs3"} <= set(self.reads):
            return "rd and rs3 share the third read port, so read only one of them"
        if self.role is not None and not isinstance(self.role, Role):
            operation = self.role if isinstance(self.role, str) else "mul"
            return f'write role=Role("{operation}", q), with your modulus as q, not {self.role!r}'
        if not callable(self.reference) or self.reference is _from_the_role:
            return "reference must be a function from the sources to the results"
        return None

    def _role_problem(self) -> str | None:
        if self.domain is not None and not isinstance(self.domain, Domain):
            return f"domain must be such as Domain(3329, range(3329)), not {self.domain!r}"
        if self.role is None:
            return None
        sources = len(self.role.operands)
        counts = sources, len(self.role.results(*[0] * sources))
        if (len(self.reads), len(self.writes)) != counts:
            return "its role reads {} registers and writes {}; list those".format(*counts)
        if self.immediate is not None:
            return "a role has all its operands in registers, so leave out the role or immediate"
        return None

    def _encoding_problem(self) -> str | None:
        for name, value in self._selectors.items():
            if not isinstance(value, int) or not SELECTORS[name].holds(value):
                return f"{name} must be a number of {SELECTORS[name].width} bits, not {value!r}"
        if self.opcode & 0b11 != 0b11:
            return "the low two bits of a 32-bit instruction's opcode must be set, as in 0x7B"
        if self.opcode & 0x1F == 0x1F:
            return f"opcode {self.opcode:#x} marks an instruction longer than 32 bits; use 0x7B"
        if self.funct7 is not None and (self.funct2 is not None or "rs3" in self.operands):
            return "funct7 covers the bits of funct2 and rs3; with rs3, give funct2 alone"
        return None

    def _place_immediate(self) -> str | None:
        """Sets `immediate_field`, or gives the reason why there can be none."""
        if (values := self.immediate) is None:
            return None
        widths = {
            choice: width
            for width in range(1, IMM_I.width + 1)
            for choice in (range(2**width), range(-(2 ** (width - 1)), 2 ** (width - 1)))
        }
        if not isinstance(values, range) or values not in widths:
            return (
                f"immediate must be all the unsigned or signed values of 1 to {IMM_I.width} bits, "
                f"such as range(32) or range(-2048, 2048), not {values!r}"
            )
        if "rs3" in self.operands:
            return "no assembler format has both rs3 and an immediate; read rd in place of rs3"
        width = widths[values]
        taken = self.mask | sum(REGISTER_FIELDS[name].mask for name in self.operands)
        for place in IMMEDIATE_PLACES:
            bits = place.low(width, is_signed=values.start < 0)
            if bits.width == width and not bits.mask & taken:
                object.__setattr__(self, "immediate_field", bits)
                return None
        return (
            f"its encoding has no room for an immediate of {width} bits. Leave out funct7 or rs2, "
            "or give funct2 in place of funct7, which frees 5 bits"
        )

    @property
    def _selectors(self) -> dict[str, int]:
        return {name: value for name in SELECTORS if (value := getattr(self, name)) is not None}

    @cached_property
    def mask(self) -> int:
        """The bits of a word that identify this instruction."""
        return sum(SELECTORS[name].mask for name in self._selectors)

    @cached_property
    def match(self) -> int:
        """The value of those bits."""
        return sum(SELECTORS[name].insert(value) for name, value in self._selectors.items())

    @property
    def pattern(self) -> Pattern:
        return Pattern(self.mask, self.match)

    @property
    def is_partial(self) -> bool:
        return self.role is not None and self.reference == self.role.results

    @property
    def has_immediate(self) -> bool:
        return self.immediate_field is not None

    @property
    def argument_names(self) -> tuple[str, ...]:
        """What `reference` takes, after any state."""
        return (*self.reads, "imm") if self.has_immediate else tuple(self.reads)

    @property
    def c_name(self) -> str:
        return self.mnemonic.replace(".", "_")

    @property
    def operands(self) -> tuple[str, ...]:
        """The register fields, in assembly order."""
        return (*(name for name in self.writes if name not in self.reads), *self.reads)

    def overlaps(self, other: "Instruction") -> bool:
        return self.pattern.overlaps(other.pattern)

    def encode(self, imm: int = 0, **registers: int) -> int:
        word = self.match | sum(REGISTER_FIELDS[name].insert(n) for name, n in registers.items())
        return word | self.immediate_field.insert(imm) if self.immediate_field else word

    def arguments(self, word: int, ports: Sequence[int]) -> list[int]:
        """The values of `argument_names`, from those of the register file's read ports."""
        values = [ports[READ_PORT[name]] for name in self.reads]
        return [*values, self.immediate_field.extract(word)] if self.immediate_field else values

    def accepts(self, *arguments: object) -> bool:
        if self.legal is None:
            return True
        with blame(f"{self.mnemonic}'s legal function", self.location):
            return bool(self.legal(*arguments))

    def evaluate(self, *arguments: object) -> tuple[int, ...]:
        """What `reference` gives, as a tuple of 32-bit words."""
        try:
            results = self.reference(*arguments)
            if isinstance(results, int) or not isinstance(results, Sequence):
                results = () if results is None else (results,)
            for result in results:
                if not isinstance(result, int):
                    raise PqcoreError(
                        f"it gave {result!r}, but a register holds an int. Divide with //, or "
                        "convert with int()."
                    )
            if len(results) != len(self.writes):
                raise PqcoreError(f"it gave {len(results)} results for {len(self.writes)} writes.")
            return tuple(result & WORD_MASK for result in results)
        except Exception as error:
            raise blamed(error, f"{self.mnemonic}'s reference", self.location) from None
