"""pqcore compile"""

from pathlib import Path

import click

from pqcore.cli import options
from pqcore.cli.display import errors, progress
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.sim.contracts import checked_program, note_unused
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import as_paths, is_elf
from pqcore.toolchain.flags import Flags
from pqcore.toolchain.languages import KINDS
from pqcore.toolchain.outputs import RISCV_PROGRAM, check_output
from pqcore.toolchain.stack import check_stack


@click.command("compile")
@click.argument("files", nargs=-1, required=True, type=options.PATH)
@click.option("-o", "--output", required=True, type=options.PATH, metavar="OUT.elf")
@options.config
@options.compiler
def compile_(
    files: tuple[Path, ...],
    output: Path,
    config: Config,
    cc: str | None,
    flags: Flags,
) -> None:
    """Compile and link sources, objects and libraries with the runtime and the library."""
    compiler = find_compiler(cc, flags)
    output.parent.mkdir(parents=True, exist_ok=True)
    check_output(output, RISCV_PROGRAM)
    if linked := next(filter(is_elf, as_paths(files)), None):
        raise PqcoreError(f"{linked} is already linked. Give {KINDS}.")
    with progress(f"Compiling {files[0]}"):
        image = checked_program(files, config, compiler)
        note_unused(image, config)
        check_stack(image, config)
    output.write_bytes(image.file)
    errors.print(
        f"{output}: {image.extent.size:,} bytes of RAM ({config.name}, {compiler.with_flags_shown})"
    )
