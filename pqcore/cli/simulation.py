"""What `run`, `profile`, `trace` and `leak` share."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator
from contextlib import contextmanager
from functools import cached_property, wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import click
from rich.table import Table

from pqcore.bench.report import empty_table
from pqcore.cli import options
from pqcore.cli.display import errors, progress
from pqcore.config import Config
from pqcore.debug.connection import HOST, listen
from pqcore.debug.engine import DebuggedEngine
from pqcore.sim.console import Console
from pqcore.sim.contracts import checked_program, note_unused
from pqcore.sim.engines import ENGINES, check_outputs, run_image
from pqcore.sim.run import Engine, Run
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.elf import Image
from pqcore.toolchain.firmware import is_elf
from pqcore.toolchain.flags import Flags
from pqcore.toolchain.heartbeat import heartbeat


class Simulation:
    """A program and how to run it, from the command line."""

    def __init__(
        self,
        files: tuple[Path, ...],
        config: Config,
        engine: str,
        cc: str | None,
        flags: Flags,
        max_cycles: int | None,
        vcd: Path | None,
        log: Path | None,
    ) -> None:
        self.config, self.engine = config, engine
        self.outputs = [path for path in (vcd, log) if path]
        self._files, self._max_cycles, self._vcd, self._log = files, max_cycles, vcd, log
        self._compiler = find_compiler(cc, flags)
        check_outputs(vcd=vcd, log=log)
        self._simulator = ENGINES[engine](config)
        self._invitation = ""  # to a debugger
        self._input: list[bytes] = []  # so that a second run is the same as the first

    @cached_property
    def image(self) -> Image:
        with progress(f"Compiling {self._files[0]}"):
            image = checked_program(self._files, self.config, self._compiler)
            note_unused(image, self.config)
        image.check_fits(self.config.ram)
        return image

    @property
    def compiler(self) -> str | None:
        return None if is_elf(self._files[0]) else self._compiler.with_flags_shown

    @contextmanager
    def under_debugger(self, port: int) -> Generator[None]:
        """The next run waits for GDB, which reads the program from a file that lasts this long."""
        with listen(port) as listener, TemporaryDirectory(prefix="pqcore-") as folder:
            (elf := Path(folder) / "program.elf").write_bytes(self.image.file)
            address = f"{HOST}:{listener.getsockname()[1]}"
            self._invitation = (
                f"Waiting for GDB on {address}. In another terminal, run:\n"
                f'  gdb-multiarch "{elf}" -ex "target remote {address}"'
            )
            self._simulator = debugged = DebuggedEngine(self._simulator, listener)
            yield
        if debugged.was_taken_over:
            self.engine += ", then model"

    def run_on(self, simulator: Engine) -> None:
        self._simulator = simulator

    def run(self, prepare: Callable[[Run], None] | None, *, output: IO[bytes]) -> Run:
        image = self.image
        with progress(f"Preparing the {self.config.name} simulator"):
            self._simulator.prepare(waveforms=self._vcd is not None)

        if self._invitation:
            errors.print(self._invitation)

        is_terminal = output.isatty()
        is_among_messages = is_terminal or output is getattr(sys.stderr, "buffer", None)

        def echo(byte: bytes) -> None:
            output.write(byte)
            if byte == b"\n" or is_terminal or self._invitation:
                output.flush()
            if is_among_messages:
                beat.line_is_open = byte != b"\n"
                beat.postpone()

        earlier = deque(self._input)

        def read() -> bytes:
            if earlier:
                return earlier.popleft()
            output.flush()
            beat.waits_for_user = True
            self._input.append(os.read(sys.stdin.fileno(), 1 << 16) if sys.stdin else b"")
            beat.waits_for_user = bool(self._invitation)
            return self._input[-1]

        try:
            with heartbeat(f"Running {image.name}") as beat:
                beat.waits_for_user = bool(self._invitation)
                return run_image(
                    self._simulator,
                    image,
                    Console(read, echo),
                    max_cycles=self._max_cycles,
                    vcd=self._vcd,
                    log=self._log,
                    prepare=prepare,
                )
        finally:
            output.flush()

    def summarise(self, run: Run) -> int:
        """Returns the exit status."""
        code, tool = run.exit_code or 0, f", {self.compiler}" if self.compiler else ""
        setting = f"{self.config.name}, {self.engine} engine{tool}"
        errors.print(f"exit {code} after {run.cycles:,} cycles ({setting})")
        return min(code, 255)  # a failure must not wrap around to 0


def simulation(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the arguments of a `Simulation`, which the command gets first."""

    @click.argument("files", nargs=-1, required=True, type=options.PATH)
    @options.config
    @options.engine("compiled")
    @options.compiler
    @click.option(
        "--max-cycles", type=click.IntRange(min=1), metavar="N", help="Stop after N cycles."
    )
    @click.option("--vcd", type=options.PATH, metavar="FILE", help="Write waveforms.")
    @click.option(
        "--log", type=options.PATH, metavar="FILE", help="List every retired instruction."
    )
    @wraps(command)
    def resolved(**given: Any) -> Any:
        names = ("files", "config", "engine", "cc", "flags", "max_cycles", "vcd", "log")
        return command(Simulation(*map(given.pop, names)), **given)

    return resolved


def stall_table(spent: dict[str, int]) -> Table:
    table = empty_table("spent on")
    for heading in ("cycles", "share"):
        table.add_column(heading, justify="right")
    for reason, cycles in spent.items():
        table.add_row(reason, f"{cycles:,}", f"{cycles / sum(spent.values()):.1%}")
    return table
