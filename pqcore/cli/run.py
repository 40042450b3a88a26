"""pqcore run"""

import sys
from contextlib import nullcontext
from pathlib import Path

import click

from pqcore.cli import options
from pqcore.cli.display import errors
from pqcore.cli.simulation import Simulation, simulation, stall_table
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.sim.run import Run
from pqcore.sim.stalls import Stalls
from pqcore.toolchain.elf import Image
from pqcore.toolchain.outputs import check_distinct, check_lines


@click.command()
@simulation
@click.option("--stalls", is_flag=True, help="At the end, give the reason for every cycle.")
@click.option(
    "--signature",
    type=options.PATH,
    metavar="FILE",
    help="At the end, write the words from begin_signature to end_signature.",
)
@click.option(
    "--gdb",
    "port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="Wait for GDB on this port of the loopback address. 0 picks a free one.",
)
def run(program: Simulation, stalls: bool, signature: Path | None, port: int | None) -> int:
    """Run .c and .S files, or one .elf file, on the simulated core.

    The UART is standard input and output, and the exit status is the program's.
    """
    check_lines(signature, rb"[0-9a-f]{8}")
    check_distinct(signature, *program.outputs)
    addresses = _signature_addresses(program.image, program.config) if signature else ()
    follower = Stalls(program.config)

    def follow(run: Run) -> None:
        run.observe(follower.follow(run))

    with nullcontext() if port is None else program.under_debugger(port):
        result = program.run(follow if stalls else None, output=sys.stdout.buffer)
    if signature:
        lines = (f"{result.word_at(address):08x}\n" for address in addresses)
        signature.write_bytes("".join(lines).encode())
    if stalls:
        errors.print(stall_table(follower.cycles()))
        if follower.divergence:
            errors.print(follower.divergence)
    return program.summarise(result)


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
