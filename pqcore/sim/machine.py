"""Machine: a simulated SoC that runs a program, a function or one instruction."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

from pqcore.codegen.platform import LEAST_STACK
from pqcore.config import Config
from pqcore.errors import PqcoreError, unknown
from pqcore.isa.fields import WORD_MASK
from pqcore.sim import single
from pqcore.sim.console import Console
from pqcore.sim.engines import ENGINES, check_outputs, run_image
from pqcore.sim.run import Engine, Run
from pqcore.toolchain.compiler import Compiler, find_compiler
from pqcore.toolchain.elf import Image
from pqcore.toolchain.firmware import Files, build_program

AnyPath = str | PathLike[str]

# The block that firmware/runtime/call.S reads and fills.
_REGISTER_ARGUMENTS = _STACK_ARGUMENTS = 8
_ARGUMENTS = struct.Struct(f"<{_STACK_ARGUMENTS + _REGISTER_ARGUMENTS}I")
_OUTCOME = struct.Struct("<15I")  # value, cycles, sp, and for s0 to s11 whether each changed


@dataclass(frozen=True, kw_only=True)
class RunResult:
    output: str  # what the UART sent, as UTF-8
    exit_code: int
    cycles: int  # from reset to the exit


@dataclass(frozen=True, kw_only=True)
class CallResult:
    value: int  # register a0, unsigned
    cycles: int  # between two reads of the cycle counter, around the call
    output: str


class Machine:
    """Each call starts from reset. A program that cannot end normally raises PqcoreError."""

    def __init__(
        self, config: Config, *, engine: str = "python", cc: AnyPath | None = None
    ) -> None:
        if not isinstance(config, Config):
            raise PqcoreError(
                f'Machine takes a Config, as in Config.preset("pqvalue"), not {config!r}.'
            )
        if engine not in ENGINES:
            raise unknown("engine", engine, ENGINES)
        self.config = config
        self._engine_name, self._cc = engine, None if cc is None else str(cc)

    @cached_property
    def _engine(self) -> Engine:
        return ENGINES[self._engine_name](self.config)

    @property
    def _compiler(self) -> Compiler:
        return find_compiler(self._cc)

    def execute(self, mnemonic: str, *sources: int, vcd: AnyPath | None = None) -> tuple[int, ...]:
        """Runs one instruction in the pipeline: sources in assembly order, results unsigned."""
        check_outputs(vcd=_path(vcd))
        probe = single.Probe(self.config, mnemonic, sources)
        self._engine.run(
            Run(
                config=self.config,
                image=probe.image,
                max_cycles=single.MAX_CYCLES,
                observer=probe,
                vcd=_path(vcd),
            )
        )
        return probe.results

    def run(
        self,
        files: Files,
        *,
        input: bytes | str = b"",
        max_cycles: int | None = None,
        vcd: AnyPath | None = None,
        log: AnyPath | None = None,
    ) -> RunResult:
        """Compiles .c and .S files with the runtime and library, or loads one .elf, and runs it."""
        image = build_program(files, self.config, self._compiler)
        console = Console(input.encode() if isinstance(input, str) else bytes(input))
        run = run_image(
            self._engine, image, console, max_cycles=max_cycles, vcd=_path(vcd), log=_path(log)
        )
        return RunResult(output=_text(console), exit_code=run.exit_code or 0, cycles=run.cycles)

    def call(
        self,
        files: Files,
        name: str,
        *arguments: int | bytes | bytearray,
        max_cycles: int | None = None,
        vcd: AnyPath | None = None,
        log: AnyPath | None = None,
    ) -> CallResult:
        """Runs one function of these files or of the library; `files` may be empty.

        Integers pass as 32-bit words, and buffers as pointers to copies. A bytearray is updated
        in place, and one that is given twice is one buffer.
        """
        image = build_program(files, self.config, self._compiler, callee=name)
        block, addresses = _place(arguments, image, self.config)

        def prepare(run: Run) -> None:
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
            self._engine,
            image,
            console,
            max_cycles=max_cycles,
            vcd=_path(vcd),
            log=_path(log),
            prepare=prepare,
        )
        value, cycles, sp, *changed = _OUTCOME.unpack(
            run.read(block + _ARGUMENTS.size, _OUTCOME.size)
        )
        if not sp:
            raise PqcoreError(f"{name} did not return: it called exit({run.exit_code}).")
        if spoilt := ["sp"] * (sp != block) + [f"s{n}" for n, bits in enumerate(changed) if bits]:
            raise PqcoreError(f"{name} changed {', '.join(spoilt)}, which a function must restore.")
        for each in arguments:
            if isinstance(each, bytearray):
                each[:] = run.read(addresses[id(each)], len(each))
        return CallResult(value=value, cycles=cycles, output=_text(console))


def _path(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path)


def _text(console: Console) -> str:
    return console.output.decode(errors="replace")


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
