"""The list of commands, and how each kind of failure ends one."""

import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import click
from amaranth.hdl import UnusedElaboratable

from pqcore.cli import (
    area,
    bench,
    build,
    compile,
    config,
    doctor,
    examples,
    export,
    generate,
    lab,
    leak,
    litex,
    load,
    profile,
    run,
    sweep,
    trace,
    verify,
)
from pqcore.cli.display import errors
from pqcore.errors import PqcoreError
from pqcore.toolchain.platform import ABORT_STATUS

_PIPE_CLOSED = 141  # as a shell reports SIGPIPE


_COMMANDS = [
    area.area,
    bench.bench,
    build.build,
    compile.compile_,
    config.config_,
    doctor.doctor,
    examples.examples,
    export.export,
    generate.generate,
    lab.lab,
    leak.leak,
    litex.litex,
    load.load,
    profile.profile,
    run.run,
    sweep.sweep,
    trace.trace,
    verify.verify,
]


@click.group(commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pqcore")
def pqcore() -> None:
    """A small RV32IM core with post-quantum instructions. Start with `pqcore bench`."""


def perform(arguments: Sequence[str] | None) -> NoReturn:
    """Every failure of pqcore's own exits with 125, so that `run` can pass on all other codes."""
    warnings.simplefilter("ignore", UnusedElaboratable)  # what a refused design leaves behind
    try:
        sys.exit(pqcore.main(arguments, prog_name="pqcore", standalone_mode=False))
    except click.ClickException as error:
        error.show()
    except click.Abort:  # what click makes of Ctrl-C
        raise KeyboardInterrupt from None
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exiting flushes again
        sys.exit(_PIPE_CLOSED)
    except PqcoreError as error:
        errors.print(f"pqcore: {error}")
    except OSError as error:
        name = f"{error.filename}: " if error.filename else ""
        errors.print(
            f"pqcore: {name}{error.strerror or error}. Check the path and its permissions."
        )
    sys.exit(ABORT_STATUS)
