"""pqcore load"""

import os
import sys
from pathlib import Path

import click

from pqcore.cli import options
from pqcore.cli.display import errors, progress
from pqcore.cli.options import port_options, was_given
from pqcore.config import Config
from pqcore.fpga.loader import Loader
from pqcore.fpga.port import Port
from pqcore.fpga.terminal import attach
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import as_paths
from pqcore.toolchain.flags import Flags


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.PATH)
@port_options(required=True)
@options.config
@options.compiler
def load(
    files: tuple[Path, ...],
    port: str,
    baud: int,
    timeout: float,
    config: Config,
    cc: str | None,
    flags: Flags,
) -> int:
    """Run sources, objects and libraries, or one .elf file, on a board.

    The UART is standard input and output, and the exit status is the program's. With no --config,
    it compiles for what the board has.
    """
    paths, compiler = as_paths(files), find_compiler(cc, flags)

    def read() -> bytes:
        return os.read(sys.stdin.fileno(), 1 << 16) if sys.stdin else b""

    def write(output: bytes) -> None:
        sys.stdout.buffer.write(output)
        sys.stdout.buffer.flush()

    with Port(port, baud=baud, timeout=timeout) as line:
        with progress():
            loader = Loader(line)
            if not was_given("base"):
                config = loader.with_own_extensions(config)
            loader.start(loader.build(paths, config, compiler))
        errors.print(f"Running on {port}. Ctrl-C leaves.")
        status = attach(line, loader.board, read, write)
    errors.print(f"exit {status} (on {port})")
    return status
