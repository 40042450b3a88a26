"""pqcore run"""

import os
import sys
from pathlib import Path

import click

from pqcore.bench.report import empty_table
from pqcore.cli import options
from pqcore.cli.display import errors, progress
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.sim.console import Console
from pqcore.sim.engines import ENGINES, check_outputs, run_image
from pqcore.sim.run import Run
from pqcore.sim.stalls import Stalls
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.elf import Image
from pqcore.toolchain.firmware import build_program, is_elf
from pqcore.toolchain.outputs import check_output


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.PATH)
@options.config
@options.engine("compiled")
@options.compiler
@click.option("--max-cycles", type=click.IntRange(min=1), metavar="N", help="Stop after N cycles.")
@click.option("--vcd", type=options.PATH, metavar="FILE", help="Write waveforms.")
@click.option("--log", type=options.PATH, metavar="FILE", help="List every retired instruction.")
@click.option("--stalls", is_flag=True, help="At the end, give the reason for every cycle.")
@click.option(
    "--signature",
    type=options.PATH,
    metavar="FILE",
    help="At the end, write the words from begin_signature to end_signature.",
)
def run(
    files: tuple[Path, ...],
    config: Config,
    engine: str,
    cc: str | None,
    max_cycles: int | None,
    vcd: Path | None,
    log: Path | None,
    stalls: bool,
    signature: Path | None,
) -> int:
    """Run .c and .S files, or one .elf file, on the simulated core.

    The UART is standard input and output, and the exit status is the program's.
    """
    compiler = find_compiler(cc)
    check_outputs(vcd=vcd, log=log)
    check_output(signature, rb"[0-9a-f]{8}\r?\n")
    simulator = ENGINES[engine](config)
    with progress():
        image = build_program(files, config, compiler)
        image.check_fits(config.ram)
        addresses = _signature_addresses(image, config) if signature else ()
        simulator.prepare(waveforms=vcd is not None)

    def echo(byte: bytes) -> None:
        sys.stdout.buffer.write(byte)
        if byte == b"\n" or sys.stdout.isatty():
            sys.stdout.buffer.flush()

    def read() -> bytes:
        sys.stdout.buffer.flush()
        return os.read(sys.stdin.fileno(), 1 << 16) if sys.stdin else b""

    followers: list[Stalls] = []

    def follow(run: Run) -> None:
        followers.append(Stalls(run))
        run.observe(followers[-1])

    try:
        result = run_image(
            simulator,
            image,
            Console(read, echo),
            max_cycles=max_cycles,
            vcd=vcd,
            log=log,
            prepare=follow if stalls else None,
        )
    finally:
        sys.stdout.buffer.flush()
    if signature:
        lines = (f"{result.word_at(address):08x}\n" for address in addresses)
        signature.write_bytes("".join(lines).encode())
    for follower in followers:
        _show_stalls(follower, result.cycles)
    code, tool = result.exit_code or 0, "" if is_elf(files[0]) else f", {compiler.description}"
    errors.print(
        f"exit {code} after {result.cycles:,} cycles ({config.name}, {engine} engine{tool})"
    )
    return min(code, 255)  # a failure must not wrap around to 0


def _show_stalls(stalls: Stalls, total: int) -> None:
    table = empty_table("spent on")
    for heading in ("cycles", "share"):
        table.add_column(heading, justify="right")
    for reason, cycles in stalls.cycles().items():
        table.add_row(reason, f"{cycles:,}", f"{cycles / total:.1%}")
    errors.print(table)
    if stalls.divergence:
        errors.print(stalls.divergence)


def _signature_addresses(image: Image, config: Config) -> range:
    names = ("begin_signature", "end_signature")
    if missing := [name for name in names if name not in image.symbols]:
        raise PqcoreError(
            f"{image.name} has no symbol {' or '.join(missing)}, which --signature needs. Put "
            "those labels around the words to write, and do not strip the file."
        )
    begin, end = (image.symbols[name] for name in names)
    if not config.ram.base <= begin <= end <= config.ram.end:
        raise PqcoreError(
            f"{image.name} has its signature from {begin:#x} to {end:#x}, which is not a stretch "
            "of RAM. Put begin_signature before end_signature, in one data section."
        )
    return range(begin, end, 4)
