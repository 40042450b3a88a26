"""pqcore build"""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from pqcore.bench import ntt
from pqcore.bench.report import empty_table
from pqcore.cli import options
from pqcore.cli.display import errors, progress, show_json
from pqcore.config import Config
from pqcore.errors import PqcoreError, TooLargeError
from pqcore.fpga import board_file, output
from pqcore.fpga.board import load_board
from pqcore.fpga.boot import check_bootable
from pqcore.fpga.capacity import LABELS
from pqcore.fpga.flow import Design
from pqcore.fpga.program import Programmer
from pqcore.memory_map import format_size
from pqcore.sim.contracts import checked_program
from pqcore.sim.diagnose import check_extensions
from pqcore.toolchain.compiler import Compiler, find_compiler
from pqcore.toolchain.elf import Image
from pqcore.toolchain.firmware import is_elf
from pqcore.toolchain.flags import Flags
from pqcore.toolchain.stack import check_stack


def _output_folder(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --out. It sets an old bitstream aside before anything can fail, --config included."""

    @wraps(command)
    def cleared(board_name: str, out: Path | None, **others: Any) -> Any:
        folder = out or Path("build", board_file.locate(board_name).stem)
        output.set_aside(folder)
        return command(board_name=board_name, folder=folder, **others)

    option = click.option("--out", type=options.PATH, metavar="DIR", help="Default: build/BOARD.")
    return option(cleared)


@click.command()
@click.option(
    "--board",
    "board_name",
    required=True,
    metavar="B",
    help=f"{', '.join(board_file.shipped())}, or a TOML file.",
)
@_output_folder
@options.config
@click.option(
    "--firmware",
    multiple=True,
    type=options.PATH,
    metavar="FILE",
    help="A .c or .S file (repeat it for more), or an .elf. Default: the NTT benchmark.",
)
@click.option("--freq", type=float, metavar="MHZ", help="Default: the board's.")
@click.option(
    "--baud", type=click.IntRange(1, board_file.MAX_BAUD), metavar="N", help="Default: the board's."
)
@click.option(
    "--seed",
    type=click.IntRange(1, board_file.MAX_SEED),
    metavar="N",
    help="nextpnr's seed. Default: the board's, then others until one meets the clock.",
)
@click.option(
    "--program",
    is_flag=True,
    help="Then program the board, leaving its flash alone if it can (an iCEBreaker cannot).",
)
@click.option("--flash", is_flag=True, help="Then overwrite the board's flash.")
@options.compiler
@options.as_json
def build(
    board_name: str,
    config: Config,
    folder: Path,
    firmware: tuple[Path, ...],
    freq: float | None,
    baud: int | None,
    seed: int | None,
    program: bool,
    flash: bool,
    cc: str | None,
    flags: Flags,
    as_json: bool,
) -> None:
    """Build a bitstream and DIR/report.json."""
    board, compiler = load_board(board_name), find_compiler(cc, flags)
    if freq is not None and not 0 < freq < 1000:
        raise PqcoreError(f"--freq is in MHz, as in --freq 50, and cannot be {freq:g}.")
    design = Design(config, board, mhz=freq, baud=baud)
    programmer = Programmer(board, flash=flash) if program or flash else None
    errors.print(f"Building {config.name} for the {board.description}")
    with progress():
        image = _firmware(firmware, design.config, compiler)
        used = None if firmware and is_elf(firmware[0]) else compiler.with_flags_shown
        try:
            report = output.build(design, image, folder, seed=seed, compiler=used)
        except output.TimingMissedError as error:
            if as_json:  # a median over seeds needs the slow ones too
                show_json(error.report)
            raise
    _summarise(report)
    if programmer:
        with progress():
            programmer.write(folder / report["bitstream"])
        if programmer.writes_flash:
            errors.print("The board's flash is written.")
        else:
            errors.print("The board is programmed. To keep the core after power-off, use --flash.")
        errors.print("Open its serial port and press a key.")
    if as_json:
        show_json(report)
    else:
        click.echo(folder / report["bitstream"])


def _firmware(files: tuple[Path, ...], config: Config, compiler: Compiler) -> Image:
    try:
        image = (
            checked_program(files, config, compiler) if files else ntt.firmware(config, compiler)
        )
    except TooLargeError as error:  # the general cure, more RAM, is seldom open on a board
        size = format_size(config.ram.size)
        other = "" if files else " Give a smaller program with --firmware."
        raise PqcoreError(
            f"the firmware does not fit the board's {size} of RAM.{other}\n{error}"
        ) from None
    check_bootable(image, config)
    check_extensions(image, config)
    check_stack(image, config)
    return image


def _summarise(report: dict[str, Any]) -> None:
    table = empty_table("place and route")
    table.add_column("used", justify="right")
    table.add_column("of", justify="right")
    table.add_row("MHz", f"{report['clock_mhz']:g}", f"{report['fmax_mhz']:.1f}")
    for key, label in LABELS.items():
        table.add_row(label, f"{report[key]:,}", f"{report['available'][key]:,}")
    errors.print(table)
    firmware = f"; firmware by {report['compiler']}" if report["compiler"] else ""
    earlier = ", ".join(str(each["seed"]) for each in report["seeds_tried"][:-1])
    seed = f"Seed {report['seed']}" + (f", after trying {earlier}" if earlier else "")
    errors.print(f"{seed}; {report['ram_bytes']:,} bytes of RAM; {report['baud']} baud{firmware}.")
    if report["trimmed"]:
        errors.print(f"Trimmed to save area: {'; '.join(report['trimmed'].values())}.")
