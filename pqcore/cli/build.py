"""pqcore build"""

import math
from pathlib import Path
from typing import Any

import click
from rich import box
from rich.table import Table

from pqcore.bench import ntt
from pqcore.cli import options
from pqcore.cli.display import errors, progress, show_json
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.fpga import output
from pqcore.fpga.board import board_names, load_board
from pqcore.fpga.flow import Design
from pqcore.sim.diagnose import check_extensions
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program, is_elf
from pqcore.toolchain.progress import log


@click.command()
@click.option("--board", "board_name", required=True, metavar="B", help=", ".join(board_names()))
@options.config
@click.option("--out", type=options.PATH, metavar="DIR", help="Default: build/BOARD.")
@click.option(
    "--firmware",
    multiple=True,
    type=options.PATH,
    metavar="FILE",
    help="A .c or .S file (repeat it for more), or an .elf. Default: the NTT benchmark.",
)
@click.option("--freq", type=float, metavar="MHZ", help="Default: the board's.")
@click.option("--seed", type=click.IntRange(1, 2**31 - 1), metavar="N", help="nextpnr's seed.")
@options.compiler
@options.as_json
def build(
    board_name: str,
    config: Config,
    out: Path | None,
    firmware: tuple[Path, ...],
    freq: float | None,
    seed: int | None,
    cc: str | None,
    as_json: bool,
) -> None:
    """Build a bitstream and DIR/report.json."""
    board, compiler = load_board(board_name), find_compiler(cc)
    config = board.fit(config)
    if freq is not None and not 0 < freq < math.inf:
        raise PqcoreError(f"--freq must be a number of MHz above zero, not {freq:g}.")
    folder = out or Path("build", board.name)
    errors.print(f"Building {config.name} for the {board.description}")
    with progress():
        output.set_aside(folder)
        image = (
            build_program(firmware, config, compiler)
            if firmware
            else ntt.firmware(config, compiler)
        )
        image.check_fits(config.ram, owner="the board's")
        check_extensions(image, config)
        log.info("Generating the hardware")
        design = Design(config, board, mhz=freq)
        used = None if firmware and is_elf(firmware[0]) else compiler.description
        report = output.build(design, image, folder, seed=seed or board.seed, compiler=used)
    _summarise(report)
    if as_json:
        show_json(report)
    else:
        click.echo(folder / report["bitstream"])


def _summarise(report: dict[str, Any]) -> None:
    table = Table("place and route", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column("used", justify="right")
    table.add_column("of", justify="right")
    table.add_row("MHz", f"{report['clock_mhz']:g}", f"{report['fmax_mhz']:.1f}")
    for key, label in {
        "luts": "LUTs",
        "ffs": "flip-flops",
        "brams": "block RAMs",
        "dsps": "DSPs",
    }.items():
        table.add_row(label, f"{report[key]:,}", f"{report['available'][key]:,}")
    errors.print(table)
    firmware = f"; firmware by {report['compiler']}" if report["compiler"] else ""
    errors.print(f"Seed {report['seed']}; {report['ram_bytes']:,} bytes of RAM{firmware}.")
