"""One function, called with arguments from Python."""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.isa.fields import WORD_MASK
from pqcore.sim.console import Console
from pqcore.sim.engines import run_image
from pqcore.sim.guard import Buffer, Guard
from pqcore.sim.record import Retired
from pqcore.sim.run import Engine, Run
from pqcore.sim.toggles import ToggleCounter
from pqcore.toolchain.elf import Image
from pqcore.toolchain.platform import LEAST_STACK

Argument = int | bytes | bytearray

# The block that firmware/runtime/call.S reads and fills.
_REGISTER_ARGUMENTS = _STACK_ARGUMENTS = 8
_ARGUMENTS = struct.Struct(f"<{_STACK_ARGUMENTS + _REGISTER_ARGUMENTS}I")
_OUTCOME = struct.Struct("<15I")  # value, cycles, sp, and for s0 to s11 whether each changed


@dataclass(frozen=True, kw_only=True)
class CallResult:
    value: int  # register a0, unsigned
    cycles: int  # between two reads of the cycle counter, around the call
    output: str
    toggles: int | None = None  # between the same two reads, if they were counted


class Frame:
    """The buffers, then the argument block, at the top of RAM, above the stack."""

    _guard: Guard

    def __init__(
        self, name: str, arguments: Sequence[Argument], image: Image, config: Config
    ) -> None:
        self._name = name
        if len(arguments) > _ARGUMENTS.size // 4:
            raise PqcoreError(f"a call takes at most {_ARGUMENTS.size // 4} arguments.")
        # Unused bytes on each side of a buffer, so that an overrun does not land in the next one.
        gap = min(max(config.ram.size // 1024, 16), 4096)
        self._arguments, self._addresses, top = arguments, {}, config.ram.end - gap
        for each in arguments:
            if isinstance(each, bytes | bytearray):
                if id(each) not in self._addresses:
                    self._addresses[id(each)] = (top - len(each)) & ~15
                    top = self._addresses[id(each)] - gap
            elif not isinstance(each, int) or not -(1 << 31) <= each <= WORD_MASK:
                raise PqcoreError(
                    f"an argument is a 32-bit integer, bytes or a bytearray, not {each!r:.60}."
                )
        self.block = (top - _ARGUMENTS.size - _OUTCOME.size) & ~15
        self.outcome = range(start := self.block + _ARGUMENTS.size, start + _OUTCOME.size)
        if self.block - LEAST_STACK < image.extent.end:
            raise PqcoreError("the arguments do not fit in RAM. Pass less, or raise ram_size.")

    def word(self, argument: Argument) -> int:
        return argument & WORD_MASK if isinstance(argument, int) else self._addresses[id(argument)]

    def write(self, run: Run) -> None:
        """Puts the arguments in place, and guards all that the function may not write."""
        words = [*map(self.word, self._arguments)]
        words += [0] * (_ARGUMENTS.size // 4 - len(words))
        in_order = words[_REGISTER_ARGUMENTS:] + words[:_REGISTER_ARGUMENTS]
        run.write(self.block, _ARGUMENTS.pack(*in_order))
        run.write(run.image.symbols["pq_call_block"], self.block.to_bytes(4, "little"))
        buffers: dict[int, Buffer] = {}  # by address, since one may be given twice
        for number, each in enumerate(self._arguments, start=1):
            if not isinstance(each, int):
                run.write(start := self.word(each), bytes(each))
                extent = range(start, start + len(each))
                buffers.setdefault(start, Buffer(number, extent, isinstance(each, bytearray)))
        # The calling convention gives a function the stack slots of its own arguments.
        top = self.block + 4 * len(self._arguments[_REGISTER_ARGUMENTS:])
        self._guard = Guard(run, self._name, [*buffers.values()], top=top, outcome=self.outcome)

    def read_back(self, run: Run) -> None:
        self._guard.check_memory()
        for each in self._arguments:
            if isinstance(each, bytearray):
                each[:] = run.read(self.word(each), len(each))


def call(
    engine: Engine,
    image: Image,
    name: str,
    arguments: Sequence[Argument],
    *,
    max_cycles: int | None = None,
    vcd: Path | None = None,
    log: Path | None = None,
    observer: Callable[[Retired], None] | None = None,
) -> CallResult:
    """`image` was built with `name` as its callee. `observer` gets a sparse trace."""
    frame, console = Frame(name, arguments, image, engine.config), Console()

    def prepare(run: Run) -> None:
        if observer:
            run.observer, run.sparse = observer, True
        frame.write(run)

    run = run_image(
        engine, image, console, max_cycles=max_cycles, vcd=vcd, log=log, prepare=prepare
    )
    outcome = run.read(frame.outcome.start, _OUTCOME.size)
    value, cycles, sp, *changed = _OUTCOME.unpack(outcome)
    if not sp:
        raise PqcoreError(f"{name} did not return: it called exit({run.exit_code}).")
    spoilt = [f"s{n}" for n, is_changed in enumerate(changed) if is_changed]
    if sp != frame.block:
        spoilt.insert(0, "sp")
    if spoilt:
        raise PqcoreError(f"{name} changed {', '.join(spoilt)}, which a function must restore.")
    run.buffers.require_idle(f"{name} returned")
    frame.read_back(run)
    toggles = None
    if isinstance(engine, ToggleCounter):
        *_, stop = engine.stamps  # the function may have read the counter too
        toggles = engine.between(stop - cycles & WORD_MASK, stop)
    return CallResult(value=value, cycles=cycles, output=console.text, toggles=toggles)
