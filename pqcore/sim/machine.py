"""Machine: a simulated SoC that runs a program, a function or one instruction."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

from pqcore.config import Config
from pqcore.errors import PqcoreError, unknown
from pqcore.sim import single
from pqcore.sim.call import CallResult, call
from pqcore.sim.console import Console
from pqcore.sim.contracts import checked_program, note_unused
from pqcore.sim.engines import ENGINES, check_outputs, run_image
from pqcore.sim.run import Engine, Run
from pqcore.sim.toggles import ToggleCounter
from pqcore.sim.translate import UntranslatableError
from pqcore.toolchain.compiler import Compiler, find_compiler
from pqcore.toolchain.firmware import Files
from pqcore.toolchain.flags import Flags
from pqcore.toolchain.heartbeat import heartbeat

AnyPath = str | PathLike[str]


@dataclass(frozen=True, kw_only=True)
class RunResult:
    output: str  # what the UART sent, as UTF-8
    exit_code: int
    cycles: int  # from reset to the exit


class Machine:
    """Each call starts from reset. A program that cannot end normally raises PqcoreError."""

    def __init__(
        self,
        config: Config,
        *,
        engine: str = "python",
        cc: AnyPath | None = None,
        cflags: Sequence[str] = (),
    ) -> None:
        if not isinstance(config, Config):
            raise PqcoreError(
                f'Machine takes a Config, as in Config.preset("pqvalue"), not {config!r}.'
            )
        if engine not in ENGINES:
            raise unknown("engine", engine, ENGINES)
        self.config = config
        self._engine_name, self._cc = engine, None if cc is None else str(cc)
        self._flags = Flags.parse(cflags)

    @cached_property
    def _engine(self) -> Engine:
        return ENGINES[self._engine_name](self.config)

    @cached_property
    def _toggle_counter(self) -> Engine:
        if self._engine_name != "compiled":
            raise PqcoreError(
                f"the {self._engine_name} engine cannot count toggles. Make the Machine with "
                'engine="compiled".'
            )
        try:
            (counter := ToggleCounter(self.config)).prepare()
        except UntranslatableError as error:
            raise PqcoreError(
                f"the toggles of {self.config.name} cannot be counted, since the design has "
                f"{error}. Take that out, or leave toggles=True out."
            ) from None
        return counter

    @property
    def _compiler(self) -> Compiler:
        return find_compiler(self._cc, self._flags)

    @heartbeat("pqcore: running an instruction")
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

    @heartbeat("pqcore: running a program")
    def run(
        self,
        files: Files,
        *,
        input: bytes | str = b"",
        max_cycles: int | None = None,
        vcd: AnyPath | None = None,
        log: AnyPath | None = None,
    ) -> RunResult:
        """Builds a program from sources, objects and libraries, or loads one .elf, and runs it."""
        image = checked_program(files, self.config, self._compiler)
        note_unused(image, self.config)
        console = Console(input.encode() if isinstance(input, str) else bytes(input))
        run = run_image(
            self._engine, image, console, max_cycles=max_cycles, vcd=_path(vcd), log=_path(log)
        )
        return RunResult(output=console.text, exit_code=run.exit_code or 0, cycles=run.cycles)

    @heartbeat("pqcore: calling a function")
    def call(
        self,
        files: Files,
        name: str,
        *arguments: int | bytes | bytearray,
        toggles: bool = False,
        max_cycles: int | None = None,
        vcd: AnyPath | None = None,
        log: AnyPath | None = None,
    ) -> CallResult:
        """Runs one function of these files or of the library; `files` may be empty.

        Integers pass as 32-bit words, and buffers as pointers to copies. A bytearray is updated
        in place, and one that is given twice is one buffer. It raises if the function writes into
        bytes, or anywhere in RAM but its bytearrays, its stack and the program's data.

        With `toggles`, a slower simulator also counts the register bits that change.
        """
        if toggles and vcd is not None:
            raise PqcoreError("toggles and vcd need different simulators. Make a call for each.")
        engine = self._toggle_counter if toggles else self._engine
        image = checked_program(files, self.config, self._compiler, callee=name)
        note_unused(image, self.config)
        return call(
            engine,
            image,
            name,
            arguments,
            max_cycles=max_cycles,
            vcd=_path(vcd),
            log=_path(log),
        )


def _path(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path)
