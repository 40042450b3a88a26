"""One function, called with arguments from Python."""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pqcore.codegen.platform import LEAST_STACK
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.isa.fields import WORD_MASK
from pqcore.sim.console import Console
from pqcore.sim.engines import run_image
from pqcore.sim.record import Retired
from pqcore.sim.run import Engine, Run
from pqcore.toolchain.elf import Image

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
    block, addresses = _place(arguments, image, engine.config)

    def prepare(run: Run) -> None:
        if observer:
            run.observer, run.sparse = observer, True
        words = [addresses.get(id(each), each) for each in arguments]
        words += [0] * (_ARGUMENTS.size // 4 - len(words))
        in_order = words[_REGISTER_ARGUMENTS:] + words[:_REGISTER_ARGUMENTS]
        run.write(block, _ARGUMENTS.pack(*(int(word) & WORD_MASK for word in in_order)))
        run.write(image.symbols["pq_call_block"], block.to_bytes(4, "little"))
        for each in arguments:
            if not isinstance(each, int):
                run.write(addresses[id(each)], bytes(each))

    console = Console()
    run = run_image(
        engine,
        image,
        console,
        max_cycles=max_cycles,
        vcd=vcd,
        log=log,
        prepare=prepare,
    )
    value, cycles, sp, *changed = _OUTCOME.unpack(run.read(block + _ARGUMENTS.size, _OUTCOME.size))
    if not sp:
        raise PqcoreError(f"{name} did not return: it called exit({run.exit_code}).")
    if spoilt := ["sp"] * (sp != block) + [f"s{n}" for n, bits in enumerate(changed) if bits]:
        raise PqcoreError(f"{name} changed {', '.join(spoilt)}, which a function must restore.")
    for each in arguments:
        if isinstance(each, bytearray):
            each[:] = run.read(addresses[id(each)], len(each))
    return CallResult(value=value, cycles=cycles, output=console.text)


def _place(arguments: Sequence[object], image: Image, config: Config) -> tuple[int, dict[int, int]]:
    """Puts the buffers, then the argument block, at the top of RAM, above the stack."""
    if len(arguments) > _ARGUMENTS.size // 4:
        raise PqcoreError(f"a call takes at most {_ARGUMENTS.size // 4} arguments.")
    top, addresses = config.ram.end, {}
    for each in arguments:
        if isinstance(each, bytes | bytearray):
            if id(each) not in addresses:
                top = addresses[id(each)] = (top - len(each)) & ~15
        elif not isinstance(each, int) or not -(1 << 31) <= each <= WORD_MASK:
            raise PqcoreError(
                f"an argument is a 32-bit integer, bytes or a bytearray, not {each!r:.60}."
            )
    block = (top - _ARGUMENTS.size - _OUTCOME.size) & ~15
    if block - LEAST_STACK < image.extent.end:
        raise PqcoreError("the arguments do not fit in RAM. Pass less, or raise ram_size.")
    return block, addresses
