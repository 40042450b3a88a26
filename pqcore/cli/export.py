"""pqcore export"""

from pathlib import Path

import click

from pqcore.cli import options
from pqcore.cli.display import errors, progress
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.hosted.interfaces import (
    DEFAULT_ID_WIDTH,
    ID_WIDTHS,
    INTERFACES,
    check_carried,
    third_sources,
)
from pqcore.sim.contracts import check_outside
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.export import coprocessor_files
from pqcore.toolchain.output_folder import update_folder


@click.command()
@click.option(
    "--interface",
    "name",
    required=True,
    type=click.Choice(list(INTERFACES), case_sensitive=False),
    help="The host's: CV-X-IF 1.0, the earlier CV-X-IF of CV32E40X, or PicoRV32's PCPI.",
)
@options.folder
@click.option(
    "--id-width",
    type=click.IntRange(ID_WIDTHS[0], ID_WIDTHS[-1]),
    metavar="BITS",
    default=DEFAULT_ID_WIDTH,
    help=f"The host's X_ID_WIDTH, for CV-X-IF. Default: {DEFAULT_ID_WIDTH}.",
)
@options.config
def export(name: str, out: Path, id_width: int, config: Config) -> None:
    """Write a config's extensions as a coprocessor for another core, with their library."""
    interface = INTERFACES[name]
    if options.was_given("id_width") and not interface.has_ids:
        raise PqcoreError(f"{interface.title} has no ids. Leave --id-width out.")
    check_carried(config, interface)
    with progress(f"Exporting {config.name}"):
        check_outside(config, find_compiler(None))
        files = coprocessor_files(config, interface, id_width=id_width)
    update_folder(out, files)
    errors.print(f"{out}: {len(files)} files ({config.name}, {interface.title})")
    if name == "cvxif" and third_sources(config) == ["rs3"]:
        errors.print(
            f"{config.name} needs a host that gives rs3 as the third source. Version 1.0 gives rd "
            "at these opcodes, and on such a host the library stops with a message."
        )
