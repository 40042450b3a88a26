"""pqcore litex"""

from importlib.util import find_spec
from pathlib import Path

import click

from pqcore.cli import options
from pqcore.cli.display import errors
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.litex.folder import CPU_TYPE, cpu_files
from pqcore.toolchain.output_folder import update_folder


@click.command()
@click.option(
    "--out",
    type=options.PATH,
    default=".",
    metavar="DIR",
    help="The folder in which you run LiteX. Default: the current one.",
)
@options.config
def litex(out: Path, config: Config) -> None:
    """Make pqcore a LiteX CPU, with this config as its default variant, and write a demo."""
    config.require_rtl()
    for package in ("litex", "migen"):
        # A clone of its repository in the working folder would be found as an empty package.
        if not ((found := find_spec(package)) and found.origin):
            raise PqcoreError(
                f"LiteX is not installed beside pqcore: {package} is missing. "
                'Install it with: pip install "pqcore[litex]"'
            )
    update_folder(out / CPU_TYPE, cpu_files(config))
    errors.print(
        f"{out / CPU_TYPE}: the CPU ({config.name}). "
        f"Run LiteX in {out.resolve()} with --cpu-type {CPU_TYPE}."
    )
