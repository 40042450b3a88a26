"""pqcore generate"""

from pathlib import Path

import click

from pqcore.cli import options
from pqcore.cli.display import errors, progress
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.memory_map import RAM_BASE
from pqcore.sim.contracts import check_outside
from pqcore.soc.memories import memories_for
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.export import core_files
from pqcore.toolchain.output_folder import update_folder


@click.command()
@options.folder
@click.option(
    "--reset-address",
    type=options.ADDRESS,
    metavar="A",
    default=hex(RAM_BASE),
    show_default=True,
    help="Where the core starts.",
)
@options.icache
@options.tcm
@click.option(
    "--tcm-address",
    type=options.ADDRESS,
    metavar="A",
    help=f"Where local memory starts. Default: {RAM_BASE:#x}.",
)
@click.option("--tcm-port", is_flag=True, help="Give local memory a Wishbone slave port.")
@options.config
def generate(
    out: Path,
    reset_address: int,
    icache: str | None,
    tcm: str,
    tcm_address: int | None,
    tcm_port: bool,
    config: Config,
) -> None:
    """Write the core as Verilog, with its headers and library, for another SoC."""
    memories = memories_for(
        config, icache=icache, tcm=tcm, tcm_address=tcm_address, tcm_port=tcm_port
    )
    if tcm_address is not None and not options.was_given("tcm"):
        raise PqcoreError("--tcm-address places local memory, and there is none. Add --tcm SIZE.")
    with progress(f"Generating {config.name}"):
        check_outside(config, find_compiler(None))
        files = core_files(config, memories, reset_address=reset_address)
    update_folder(out, files)
    summary = f"{config.name}, reset address {reset_address:#010x}, {memories}"
    errors.print(f"{out}: {len(files)} files ({summary})")
