"""Builds a student's Amaranth circuit, and notes the slips that beginners usually make.

Amaranth accepts most of them in silence, and builds a circuit whose outputs are 0. A slip is only
shown once a check has failed, so a stray line in a circuit that works costs no marks.
"""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import Any
from unittest.mock import patch

from amaranth.hdl import Fragment, Signal, Value
from amaranth.lib import wiring

from pqcore.errors import NOT_THE_USERS, PqcoreError

Make = Callable[[], wiring.Component]
PortPath = tuple[str | int, ...]

# Words of an exception, and what to tell the student in its place.
_CURES = {
    "Amaranth value to Python boolean": (
        "Python's `if`, `and`, `or`, `min` and `max` run once, while the circuit is built, so "
        "they cannot look at a signal. Use Mux(condition, x, y), or `with m.If(condition):`. "
        "Join conditions with & and |, each in brackets."
    ),
    "unsupported operand type(s) for /": "a signal has no `/`. To divide by 2**k, write `>> k`.",
    "cannot be converted to an Amaranth value": (
        "a signal is combined with something that is neither a signal nor a whole number. "
        "Python's `/` gives a float, so use `//` on constants. Of a part, name the port: part.out."
    ),
    "is not an Amaranth statement": (
        "m.d.comb takes connections. Write `m.d.comb += x.eq(y)`, not `==` or a bare value."
    ),
    "Cannot assign 'd.": "write `+=` after m.d.comb or m.d.sync, as in `m.d.comb += x.eq(y)`.",
    **{
        f"name '{name}' is not defined": f"add `from amaranth import {name}` at the top."
        for name in ("Mux", "Signal", "Cat", "Const", "signed")
    },
}


@dataclass(frozen=True)
class Part:
    """A component, with its ports as they were before anything could replace them."""

    component: wiring.Component
    inputs: dict[PortPath, Any]
    outputs: dict[PortPath, Any]
    made_at: str

    @property
    def name(self) -> str:
        return type(self.component).__name__

    @property
    def ports(self) -> dict[PortPath, Any]:
        return self.inputs | self.outputs


class Built:
    """The circuit that `make` gives, elaborated. It raises a hint if that cannot be done."""

    def __init__(self, make: Make) -> None:
        self.parts: list[Part] = []
        self._written: list[tuple[Any, str]] = []  # each `x.eq(y)`, and where
        with self._watching(), warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            try:
                top = make()
                self.fragment: Any = Fragment.get(top, None)
            except Exception as error:
                if hint := self._missing_return(warned) or _cure(error):
                    raise PqcoreError(hint) from None
                raise
            finally:
                for part in self.parts:  # or Amaranth warns of a loose part, less helpfully
                    vars(part.component)["_MustUse__silence"] = True
        if not (own := [part for part in self.parts if part.component is top]):
            raise PqcoreError(
                f"{type(top).__name__} has no ports. Derive it from wiring.Component, and call "
                "super().__init__ as the starter does."
            )
        self.top = own[0]

    def fragments(self) -> list[Any]:
        """Each comes before those inside it."""
        found = [self.fragment]
        for fragment in found:
            found += [child for child, *_ in fragment.subfragments]
        return found

    def assignments(self) -> Iterator[tuple[Any, Any, bool]]:
        """Each `x.eq(y)` in the circuit, after its fragment, and whether it always applies."""
        for fragment in self.fragments():
            pending = [(each, True) for group in fragment.statements.values() for each in group]
            for statement, always in pending:
                for _, body, _ in getattr(statement, "cases", ()):
                    pending += [(each, False) for each in body]
                if hasattr(statement, "lhs"):
                    yield fragment, statement, always

    def is_inside(self, part: Part) -> bool:
        return any(part.component is x for each in self.fragments() for x in each.origins or ())

    def is_wire(self, value: Any) -> bool:
        """Whether it is a signal that the student declared, and so gave a width."""
        ports = (port for part in self.parts for port in part.ports.values())
        return isinstance(value, Signal) and not any(value is port for port in ports)

    def slips(self) -> list[str]:
        return [*self._replaced_ports(), *self._loose_parts(), *self._loose_eqs(), *self._bits()]

    def _replaced_ports(self) -> Iterator[str]:
        for part in self.parts:
            for path, port in part.ports.items():
                if _port_at(part.component, path) is not port:
                    name = f"{'self' if path in part.outputs else 'part'}.{spelt(path)}"
                    place = f"In {part.name}: " if path in part.outputs else part.made_at
                    yield (
                        f"{place}`{name} = ...` replaces a port of {part.name}, instead of "
                        f"connecting it. Write `m.d.comb += {name}.eq(...)`."
                    )

    def _loose_parts(self) -> Iterator[str]:
        for part in self.parts:
            if not self.is_inside(part):
                yield (
                    f"{part.made_at}this {part.name} is not in the circuit, so its outputs stay "
                    f"0. Add it, as in `m.submodules.part = part = {part.name}(...)`."
                )

    def _loose_eqs(self) -> Iterator[str]:
        used = {id(statement) for _, statement, _ in self.assignments()}
        for place in dict.fromkeys(at for each, at in self._written if id(each) not in used):
            yield (
                f"{place}this `.eq(...)` is not in the circuit. Put `m.d.comb +=` before it, and "
                "end `elaborate` with `return m`."
            )

    def _bits(self) -> Iterator[str]:
        for each, place in self._written:
            if self.is_wire(each.lhs) and len(each.lhs) == 1 < len(each.rhs):
                yield (
                    f"{place}`{each.lhs.name}` is too narrow: it has 1 bit, and is given "
                    f"{len(each.rhs)}. Signal() is one wire, so give a width, as in Signal(8)."
                )

    def _missing_return(self, warned: Iterable[warnings.WarningMessage]) -> str:
        places = {(x.filename, x.lineno) for x in warned if "returned None" in str(x.message)}
        for part in self.parts:
            code = type(part.component).elaborate.__code__
            if (code.co_filename, code.co_firstlineno) in places:
                place = where(code.co_filename, code.co_firstlineno, part.name)
                return f"{place}`elaborate` returns nothing. End it with `return m`."
        return ""

    @contextmanager
    def _watching(self) -> Iterator[None]:
        """A part or an `eq` that was left out of the circuit leaves no other trace."""
        real_init, real_eq = wiring.Component.__init__, Value.eq

        def init(component: wiring.Component, *arguments: Any, **options: Any) -> None:
            real_init(component, *arguments, **options)
            part = Part(component, {}, {}, _place(_callers(), outside=component))
            for path, member, port in component.signature.flatten(component):
                (part.inputs if member.flow == wiring.In else part.outputs)[path] = port
            self.parts.append(part)

        def eq(target: Any, value: Any, *, src_loc_at: int = 0) -> Any:
            statement = real_eq(target, value, src_loc_at=src_loc_at + 1)  # pyright: ignore[reportCallIssue]
            if _is_users(sys._getframe(1)):
                self._written.append((statement, _place(_callers())))
            return statement

        with patch.object(wiring.Component, "__init__", init), patch.object(Value, "eq", eq):
            yield


@contextmanager
def hints_for(make: Make) -> Iterator[None]:
    """If the block fails, the slips in the circuit that `make` gives are added to its message."""
    try:
        yield
    except Exception as error:
        try:
            slips = Built(make).slips()
        except PqcoreError as hint:
            raise hint from None  # nothing can work until the circuit can be built
        if not slips:
            raise
        raise PqcoreError("\n".join([str(error), *slips])) from None


def spelt(path: PortPath) -> str:
    """As the student's code has it: `sources[0]`."""
    return "".join(f"[{x}]" if isinstance(x, int) else f".{x}" for x in path).removeprefix(".")


def where(file: str, line: int, owner: str) -> str:
    return f"{Path(file).name}:{line}, in {owner}: "


def _cure(error: Exception) -> str:
    place = _place(reversed(list(walk_tb(error.__traceback__))))
    return next((place + cure for words, cure in _CURES.items() if words in str(error)), "")


def _callers() -> Iterator[tuple[FrameType, int]]:
    return walk_stack(sys._getframe(1))


def _is_users(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__", "").split(".")[0] not in NOT_THE_USERS


def _place(frames: Iterable[tuple[FrameType, int]], outside: object = None) -> str:
    """The innermost line of the student's, leaving out the methods of `outside`."""
    for frame, line in frames:
        if _is_users(frame) and (outside is None or frame.f_locals.get("self") is not outside):
            return where(frame.f_code.co_filename, line, frame.f_code.co_qualname.split(".")[0])
    return ""


def _port_at(holder: Any, path: PortPath) -> object:
    with suppress(AttributeError, LookupError, TypeError):
        for step in path:
            holder = holder[step] if isinstance(step, int) else getattr(holder, step)
        return holder
    return None
