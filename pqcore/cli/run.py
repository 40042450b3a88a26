"""pqcore run"""

import os
import sys
from pathlib import Path

import click

from pqcore.cli import options
from pqcore.cli.display import errors, progress
from pqcore.config import Config
from pqcore.sim.console import Console
from pqcore.sim.engines import ENGINES, run_image
from pqcore.sim.log import HEADING
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program, is_elf


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.PATH)
@options.config
@options.engine("compiled")
@options.compiler
@click.option("--max-cycles", type=click.IntRange(min=1), metavar="N", help="Stop after N cycles.")
@click.option("--vcd", type=options.PATH, metavar="FILE", help="Write waveforms.")
@click.option("--log", type=options.PATH, metavar="FILE", help="List every retired instruction.")
def run(
    files: tuple[Path, ...],
    config: Config,
    engine: str,
    cc: str | None,
    max_cycles: int | None,
    vcd: Path | None,
    log: Path | None,
) -> int:
    """Run .c and .S files, or one .elf file, on the simulated core.

    The UART is standard input and output, and the exit status is the program's.
    """
    compiler = find_compiler(cc)
    options.check_replaceable(vcd, b"$timescale", b"$comment")
    options.check_replaceable(log, HEADING.encode())
    simulator = ENGINES[engine](config)
    with progress():
        image = build_program(files, config, compiler)
        image.check_fits(config.ram)
        simulator.prepare(waveforms=vcd is not None)

    def echo(byte: bytes) -> None:
        sys.stdout.buffer.write(byte)
        if byte == b"\n" or sys.stdout.isatty():
            sys.stdout.buffer.flush()

    def read() -> bytes:
        sys.stdout.buffer.flush()
        return os.read(sys.stdin.fileno(), 1 << 16) if sys.stdin else b""

    try:
        result = run_image(
            simulator, image, Console(read, echo), max_cycles=max_cycles, vcd=vcd, log=log
        )
    finally:
        sys.stdout.buffer.flush()
    code, tool = result.exit_code or 0, "" if is_elf(files[0]) else f", {compiler.description}"
    errors.print(
        f"exit {code} after {result.cycles:,} cycles ({config.name}, {engine} engine{tool})"
    )
    return min(code, 255)  # a failure must not wrap around to 0
