"""The two kinds of unit that an extension can bring."""

from typing import Any, ClassVar

from amaranth.hdl import Cat, Module, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pqcore.errors import PqcoreError, unknown
from pqcore.isa.extension import Extension


class _Ports(list[Signal]):
    """A list that explains an index beyond its end."""

    def __init__(self, signals: list[Signal], name: str, role: str) -> None:
        super().__init__(signals)
        self._name, self._role = name, role

    def __getitem__(self, index: Any) -> Any:
        try:
            return super().__getitem__(index)
        except IndexError:
            raise PqcoreError(
                f"there is no {self._name}[{index}], since no instruction {self._role} more than "
                f"{len(self)} register(s). Add a field to `{self._role}`."
            ) from None


class Unit(wiring.Component):
    """`sources` and `results` are words, in the order of an instruction's reads and writes."""

    pipelined: ClassVar[bool]
    has_memory_port: ClassVar[bool] = False
    is_prompt: ClassVar[bool] = False

    op: Signal  # the instruction's index in its extension
    sources: list[Signal]
    results: list[Signal]
    immediate: Signal  # only if some record has one; wide enough for that of any record

    def __init__(self, extension: Extension, **more: wiring.Member) -> None:
        self.extension = extension
        if ranges := [each.immediate for each in extension.instructions if each.immediate]:
            values = range(min(each.start for each in ranges), max(each.stop for each in ranges))
            more["immediate"] = In(Shape.cast(values))
        super().__init__(
            {
                "op": In(range(len(extension.instructions))),
                "sources": In(32).array(extension.source_count),
                "results": Out(32).array(extension.result_count),
                **more,
            }
        )
        self.sources = _Ports(self.sources, "sources", "reads")
        self.results = _Ports(self.results, "results", "writes")

    def elaborate(self, platform: object) -> Module:
        raise PqcoreError(f"{type(self).__name__} needs an elaborate(self, platform) method.")

    def runs(self, *mnemonics: str) -> Value:
        """High while the instruction at the inputs is one of these."""
        known = [instruction.mnemonic for instruction in self.extension.instructions]
        for mnemonic in mnemonics:
            if mnemonic not in known:
                raise unknown("mnemonic", mnemonic, known)
        return Cat(self.op == known.index(mnemonic) for mnemonic in mnemonics).any()


class PureUnit(Unit):
    """Takes an instruction every cycle; its results show `latency` - 1 clock edges later.

    It needs no valid or stall signals: the core stops its clock during a stall, and ignores the
    results that it did not ask for.
    """

    pipelined = True

    def __init__(self, extension: Extension) -> None:
        super().__init__(extension)


class StatefulUnit(Unit):
    """Takes an instruction in a cycle with `valid` and `ready`, exactly once and never in vain.

    `op` and `sources` hold until then. The unit answers in a later cycle, with `done` high for
    that one cycle beside the results; the core waits for it. `illegal`, a function of the inputs,
    makes the instruction trap instead. `fence` waits while `busy` is high. `ready` and `illegal`
    must not depend on `valid`; left alone, they are high and low.

    A subclass that always answers in the next cycle, and refuses nothing, may set `is_prompt`.
    Its instructions can then issue in pairs.
    """

    pipelined = False

    valid: Signal
    ready: Signal
    illegal: Signal
    done: Signal
    busy: Signal

    def __init__(self, extension: Extension, **more: wiring.Member) -> None:
        super().__init__(
            extension,
            valid=In(1),
            ready=Out(1, init=1),
            illegal=Out(1),
            done=Out(1),
            busy=Out(1),
            **more,
        )
