"""Writes a bitstream to a board's flash, with openFPGALoader."""

import re
import shutil
from pathlib import Path

from pqcore.errors import PqcoreError
from pqcore.fpga.board import Board
from pqcore.toolchain.process import run_tool
from pqcore.toolchain.progress import log

TOOL = "openFPGALoader"


def find_tool() -> str:
    if path := shutil.which(TOOL):
        return path
    raise PqcoreError(
        f"{TOOL} is not on PATH, and only --program needs it. Get it with `apt install "
        "openfpgaloader` or `brew install openfpgaloader`, or see "
        "https://trabucayre.github.io/openFPGALoader/guide/install.html."
    )


class Programmer:
    """Make it before the build, so that nobody waits minutes to learn that it cannot work."""

    def __init__(self, board: Board) -> None:
        if not board.programmer and not board.cable:
            raise PqcoreError(
                f"{board.file}: --program needs the key programmer (a name from `{TOOL} "
                "--list-boards`) or cable (from --list-cables). Add one, or leave --program out."
            )
        self._command = [find_tool(), "--write-flash", "--verify"]
        for option, name in (("--board", board.programmer), ("--cable", board.cable)):
            self._command += [option, name] if name else []

    def write(self, bitstream: Path) -> None:
        log.info("Writing the board's flash with %s", TOOL)
        result = run_tool([*self._command, bitstream.absolute()])  # so that it cannot be an option
        # After a failed write to an iCE40's flash it still exits with 0.
        if result.returncode != 0 or re.search(r"FAIL|\bError\b|\bfailed\b", result.stdout):
            said = "\n".join(result.stdout.strip().splitlines()[-5:])
            raise PqcoreError(
                f"{bitstream} is built, but {TOOL} could not write it:\n{said}\nCheck the USB "
                "cable, your permission to use the device, and that no terminal has it open. "
                f"A protected flash needs {TOOL}'s --unprotect-flash."
            )
