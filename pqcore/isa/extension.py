"""A group of instructions and the unit that runs them."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from os import PathLike
from pathlib import Path
from random import Random
from typing import Any

from pqcore.errors import PqcoreError, blame, unknown, user_location
from pqcore.isa.background import BackgroundInstruction
from pqcore.isa.fields import WORD_MASK
from pqcore.isa.instruction import Instruction
from pqcore.isa.provider import Provider

MAX_PIPELINED_LATENCY = 8
HANDSHAKE_LATENCY = 2  # a stateful unit that answers in the cycle after its command
MAX_START_UP = 20_000  # cycles; a unit may clear a memory after reset
MAX_USE = 16  # instructions; a random program must still fit the smallest RAM


Source = str | PathLike[str] | Callable[[Any], str]
Use = list[tuple[Instruction, list[int]]]  # instructions in order, each with its arguments


@dataclass(frozen=True, eq=False)
class Extension:
    """`unit` is a subclass of `PureUnit`, `StatefulUnit` or `Coprocessor`.

    An extension that only adds to the library has no instructions and no unit.

    `latency` counts the cycles from issue until a dependent instruction can issue: 1 is a
    combinational unit. `state` makes the model's copy of a stateful unit's state; if given,
    that object is the first argument of every reference function. A coprocessor's is made as
    `state(memory, reach)`, from the bytes of the region that it can reach.

    `timed` says that `latency` and the records' `steps` tell every wait, so that `verify` compares
    cycles. `start_up` counts the cycles after reset for which a stateful unit is busy.
    `uses(random, buffers, reach)` gives `verify` a short list of (mnemonic, *sources) that
    belong together, and that touch no memory outside the region `buffers`.

    `sources` join the firmware library: C and assembly files, named from the folder of the file
    that makes this record, or functions that make assembly from the Config. `provides` offers
    the library faster primitives. `replaces` maps a primitive's name to a source that takes its
    place whatever else the core has.
    """

    name: str
    instructions: Sequence[Instruction] = ()
    _: KW_ONLY
    unit: Any = None
    latency: int = 0  # 0 stands for the least that the kind of unit allows
    state: Callable[..., object] | None = None
    timed: bool | None = None  # None: if some record has `steps`, or the unit never waits
    start_up: int = 0
    uses: Callable[[Random, Any, Any], Sequence[Sequence[Any]]] | None = None
    sources: Sequence[Source] = ()
    provides: Sequence[Provider] = ()
    replaces: Mapping[str, Source] = field(default_factory=dict)
    notes: str = ""  # Markdown, for its part of the reference page
    location: str = field(default_factory=user_location, init=False, repr=False)

    def __post_init__(self) -> None:
        problem = self._problem() or self._unit_problem() or self._record_problem()
        if problem := problem or self._function_problem():
            raise PqcoreError(f"extension {self.name!r}: {problem}.")
        object.__setattr__(self, "instructions", tuple(self.instructions))
        if self.latency == 0:
            object.__setattr__(self, "latency", 1 if self.pipelined else HANDSHAKE_LATENCY)

    def _problem(self) -> str | None:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", str(self.name)):
            return "a name is a letter, then letters, digits and '_'"
        records = self.instructions if isinstance(self.instructions, list | tuple) else [None]
        if not all(isinstance(record, Instruction) for record in records):
            return "instructions must be a list of Instruction records"
        for each in self.instructions:
            if each.funct3 is None or (each.funct7, each.funct2, each.immediate) == (None,) * 3:
                return "each instruction needs funct3, and funct7, funct2 or an immediate"
        if not isinstance(self.sources, list | tuple) or not isinstance(self.replaces, Mapping):
            return "sources must be a list of files, and replaces a dict from names to files"
        providers = self.provides if isinstance(self.provides, list | tuple) else [None]
        if not all(isinstance(each, Provider) for each in providers):
            return "provides must be a list of Provider records"
        for source in (*self.sources, *self.replaces.values()):
            if not isinstance(source, str | PathLike) and not callable(source):
                return (
                    f"a source is a file's name or a function that gives assembly, not {source!r}"
                )
        if self.state is not None and not callable(self.state):
            return "state must be a function or class that makes the state, as in `lambda: [0]`"
        if self.timed not in (None, True, False):
            return f"timed must be True or False, not {self.timed!r}"
        if type(self.start_up) is not int or self.start_up not in range(MAX_START_UP):
            return f"start_up is a number of cycles below {MAX_START_UP:,}, not {self.start_up!r}"
        if self.uses is not None and not _takes(self.uses, ["random", "buffers", "reach"]):
            return "uses must be a function that takes (random, buffers, reach)"
        return None

    def _unit_problem(self) -> str | None:
        if not self.instructions:
            if self.unit or self.latency or self.state or self.uses:
                return (
                    "it has no instructions, so list some, or leave out all that describes a unit"
                )
            has_firmware = self.sources or self.provides or self.replaces
            return None if has_firmware else "give it instructions, providers or sources"
        if not isinstance(self.unit, type) or not hasattr(self.unit, "pipelined"):
            return (
                "unit must be a subclass of PureUnit, StatefulUnit or Coprocessor (the class, not "
                "an object)"
            )
        if not isinstance(self.latency, int) or self.latency < 0:
            return f"latency must be a whole number of cycles, not {self.latency!r}"
        if self.pipelined and self.latency > MAX_PIPELINED_LATENCY:
            return f"a PureUnit's latency is at most {MAX_PIPELINED_LATENCY}; use a StatefulUnit"
        if self.pipelined and self.state is not None:
            return "a PureUnit may run and then be cancelled, so state needs a StatefulUnit"
        if not self.pipelined and 0 < self.latency < HANDSHAKE_LATENCY:
            return f"a StatefulUnit's latency is at least {HANDSHAKE_LATENCY}"
        if self.is_coprocessor and self.latency not in (0, HANDSHAKE_LATENCY):
            return "a Coprocessor answers in the next cycle and then works on, so leave out latency"
        if self.is_prompt and (self.pipelined or self.is_coprocessor):
            return "only a StatefulUnit that is not a Coprocessor can have `is_prompt`"
        if self.is_prompt and self.latency not in (0, HANDSHAKE_LATENCY):
            return "a prompt unit answers in the next cycle, so leave out latency or `is_prompt`"
        if self.is_coprocessor and self.state is None:
            return "a Coprocessor needs `state`, which is called as state(memory, reach)"
        return None

    def _record_problem(self) -> str | None:
        for record in self.instructions:
            name = record.mnemonic
            if record.legal and self.pipelined:
                return f"{name} has `legal`, but only a StatefulUnit can refuse operands"
            if record.legal and self.is_prompt:
                return f"{name} has `legal`, but a unit with `is_prompt` cannot refuse operands"
            if record.domain and (self.state or record.legal):
                return f"{name} has a role or a domain, so it cannot have `state` or `legal`"
            if isinstance(record, BackgroundInstruction):
                if self.pipelined:
                    return f"{name} works in the background, which needs a StatefulUnit"
                if record.owns and not self.is_coprocessor:
                    return f"{name} has `owns`, but only a Coprocessor can reach memory"
                if record.check and not record.owns:
                    return f"{name} has `check`, so it needs `owns` to say which buffers to check"
        return None

    def _function_problem(self) -> str | None:
        state = ["the state"] if self.state else []
        for record in self.instructions:
            # What each function takes before the sources.
            leading = {"reference": state, "legal": state}
            if isinstance(record, BackgroundInstruction):
                leading |= {"steps": [], "owns": ["latest"], "check": ["buffers", "contents"]}
            for key, first in leading.items():
                function, names = getattr(record, key), [*first, *record.argument_names]
                if (function is not None or key == "steps") and not _takes(function, names):
                    return f"{record.mnemonic}'s `{key}` function must take ({', '.join(names)})"
        return None

    def make_unit(self, reach: Any = None) -> Any:
        """`reach` is the Region that a coprocessor may read and write; by default, all of RAM."""
        if self.is_coprocessor:
            return self.unit(self, reach or self.unit.default_reach)
        return self.unit(self)

    def make_state(self, memory: bytearray, reach: Any) -> list[object]:
        """What goes before the sources in a call of `reference`: a new state, or nothing."""
        if self.state is None:
            return []
        call = "state(memory, reach)" if self.is_coprocessor else "state()"
        with blame(f"extension {self.name}: calling {call}", self.location):
            return [self.state(memory, reach) if self.is_coprocessor else self.state()]

    def make_use(self, random: Random, buffers: Any, reach: Any) -> Use:
        """What `uses` gives, with the sources as unsigned words."""
        with blame(f"extension {self.name}'s uses", self.location):
            given = self.uses(random, buffers, reach) if self.uses else []
            is_list = isinstance(given, list | tuple) and len(given) <= MAX_USE
            if not is_list or not all(isinstance(each, list | tuple) and each for each in given):
                raise PqcoreError(
                    f"it gave {given!r:.60}. Give a list of up to {MAX_USE} tuples, each a "
                    "mnemonic and then its sources."
                )
            return [self._command(*each) for each in given]

    def _command(self, mnemonic: str, *values: int) -> tuple[Instruction, list[int]]:
        records = {each.mnemonic: each for each in self.instructions}
        if mnemonic not in records:
            raise unknown("mnemonic", mnemonic, records)
        record = records[mnemonic]
        names, count = record.argument_names, len(record.reads)
        if len(values) != len(names) or not all(isinstance(each, int) for each in values):
            raise PqcoreError(f"{mnemonic} takes integers ({', '.join(names)}), not {values!r}.")
        if record.immediate and values[-1] not in record.immediate:
            raise PqcoreError(f"{mnemonic}'s immediate is in {record.immediate}, not {values[-1]}.")
        return record, [*(each & WORD_MASK for each in values[:count]), *values[count:]]

    @property
    def folder(self) -> Path:
        return Path(self.location.rpartition(":")[0]).parent

    @property
    def pipelined(self) -> bool:
        return self.unit is None or self.unit.pipelined

    @property
    def is_coprocessor(self) -> bool:
        return self.unit is not None and self.unit.has_memory_port

    @property
    def is_prompt(self) -> bool:
        return self.unit is not None and self.unit.is_prompt

    @property
    def source_count(self) -> int:
        return max(len(instruction.reads) for instruction in self.instructions)

    @property
    def result_count(self) -> int:
        return max(len(instruction.writes) for instruction in self.instructions)


def _takes(function: Any, names: Sequence[str]) -> bool:
    try:
        inspect.signature(function).bind(*names)
    except TypeError:
        return False
    except ValueError:
        pass  # a built-in function with no signature
    return True
