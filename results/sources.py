"""A digest of what a measurement depends on. When it changes, the measurement is stale."""

from functools import cache

from amaranth.back import rtlil  # pyright: ignore[reportAttributeAccessIssue]

from pqcore import resources
from pqcore.area.measure import content_of
from pqcore.area.parts import design_of
from pqcore.cli.options import resolve
from pqcore.config import Config
from pqcore.fpga.board import load_board
from pqcore.fpga.family import ECP5
from pqcore.fpga.flow import Design
from pqcore.toolchain import yowasp
from pqcore.toolchain.cache import digest, folder_digest, source_digest
from results import ROOT
from results.plan import CORES, Measurement

_HARDWARE = ("isa", "reference", "units", "extensions", "loading", "pipeline", "soc")
_COMPILER_OPTIONS = ("compiler.py", "firmware.py", "library.py", "library_files.py", "platform.py")


def sources_of(measurement: Measurement) -> str:
    if measurement.is_build:
        _, board, preset, _ = measurement.name.split(".")
        return _design(board, preset)
    if measurement.kind == "area":
        return _area(measurement.name.split(".")[-1])
    if measurement.kind == "luts":
        return _luts(*measurement.arguments)
    return _simulation() if measurement.module == "pqcore" else _systems()


@cache
def _design(board: str, preset: str) -> str:
    """Routing takes hours, so this is of the generated hardware and not of the Python."""
    design = Design(Config.preset(preset), load_board(board))
    return digest([*design.sources.values(), design.family.synthesis, *design.tools.values()])


@cache
def _area(core: str) -> str:
    preset, settings, extension = CORES[core]
    config = resolve(preset, settings, [ROOT / extension] if extension else [])
    return digest(content_of(design_of(config)))


def _luts(preset: str) -> str:
    units = (each.make_unit() for each in Config.preset(preset).added if each.unit)
    hardware = [rtlil.convert(each, emit_src=False) for each in units]
    method = [ROOT / "results/unit_luts.py", resources.PACKAGE / "fpga/unit_area.py"]
    flow = [ECP5.synthesis, yowasp.package_version("yosys")]
    return digest([*hardware, *(path.read_bytes() for path in method), *flow])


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
