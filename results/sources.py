"""A digest of what a measurement depends on. When it changes, the measurement is stale."""

from functools import cache

from pqcore import resources
from pqcore.config import Config
from pqcore.fpga.board import load_board
from pqcore.fpga.flow import Design
from pqcore.toolchain.cache import digest, folder_digest, source_digest
from results import ROOT
from results.plan import Measurement

_HARDWARE = ("isa", "reference", "units", "extensions", "pipeline", "soc")
_COMPILER_OPTIONS = ("compiler.py", "firmware.py", "library.py", "library_files.py", "platform.py")


def sources_of(measurement: Measurement) -> str:
    if measurement.is_build:
        _, board, preset, _ = measurement.name.split(".")
        return _design(board, preset)
    return _simulation() if measurement.module == "pqcore" else _systems()


@cache
def _design(board: str, preset: str) -> str:
    """Routing takes hours, so this is of the generated hardware and not of the Python."""
    design = Design(Config.preset(preset), load_board(board))
    return digest([*design.sources.values(), design.family.synthesis, *design.tools.values()])


@cache
def _simulation() -> str:
    python = source_digest(*_HARDWARE, "codegen", "primitives", "bench", "sim/model")
    options = [(resources.PACKAGE / "toolchain" / name).read_bytes() for name in _COMPILER_OPTIONS]
    assembly = folder_digest(resources.PACKAGE / "extensions", "*.[Sh]")
    return digest([python, folder_digest(resources.FIRMWARE, "*"), assembly, *options])


@cache
def _systems() -> str:
    benches = (folder_digest(ROOT / "results/systems", each) for each in ("*.[cS]", "*.sv", "*.py"))
    return digest([_simulation(), source_digest("hosted", "litex", "toolchain"), *benches])
