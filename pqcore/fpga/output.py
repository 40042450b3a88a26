"""A build's folder: the bitstream, report.json, the firmware and the tools' logs."""

import json
import math
import shutil
from pathlib import Path
from typing import Any

from pqcore.config import TRIMS
from pqcore.errors import PqcoreError
from pqcore.fpga import seeds
from pqcore.fpga.family import ECP5, ICE40
from pqcore.fpga.flow import Design
from pqcore.toolchain.elf import Image
from pqcore.toolchain.versions import tool_versions

FORMAT = 1
REPORT = "report.json"
_FIRMWARE = "pqcore.elf"
_RESULTS = (ECP5.bitstream, ICE40.bitstream, REPORT)


class TimingMissedError(PqcoreError):
    """The design was routed, so it has a report, but it is too slow for its clock."""

    def __init__(self, message: str, report: dict[str, Any]) -> None:
        super().__init__(message)
        self.report = report


def set_aside(folder: Path) -> None:
    """Renames an earlier build's files, which after a failure could pass for the new one's."""
    if folder.exists() and not folder.is_dir():
        raise PqcoreError(f"{folder} is a file. Give --out a folder.")
    if path := _users_file(folder):
        raise PqcoreError(f"{path} is not from pqcore build. Move it, or choose another --out.")
    for path in (folder / name for name in _RESULTS):
        if path.exists():
            path.replace(f"{path}.old")


def _users_file(folder: Path) -> Path | None:
    """A file that a build would overwrite, although no build wrote it."""
    report, firmware = folder / REPORT, folder / _FIRMWARE
    if report.exists():
        return None if b'"critical_path"' in report.read_bytes() else report
    if firmware.exists() and not Path(f"{report}.old").exists():
        return firmware
    return None


def build(
    design: Design, firmware: Image, folder: Path, *, seed: int | None, compiler: str | None
) -> dict[str, Any]:
    """Fills `folder`, and returns the report. Raises TimingMissedError if timing is missed."""
    folder.mkdir(parents=True, exist_ok=True)
    outcome = seeds.route(design, seed)
    routed = outcome.routed
    timing, family = routed.timing, design.family
    met = timing.fmax_mhz >= design.clock_mhz
    report = {
        "format": FORMAT,
        "board": design.board.name,
        "device": design.board.device,
        "config": design.config.name,
        "settings": design.config.settings(),
        "trimmed": {name: TRIMS[name] for name in design.config.trim},
        "source": "place and route",
        "seed": outcome.seed,
        "seeds_tried": [
            {"seed": each, "fmax_mhz": mhz and round(mhz, 2)} for each, mhz in outcome.tried.items()
        ],
        "clock_mhz": round(design.clock_mhz, 4),
        "fmax_mhz": round(timing.fmax_mhz, 2),
        "baud": design.baud,
        **design.usage(),
        "available": design.board.chip.available,
        "ram_bytes": design.config.ram.size,
        "critical_path": timing.critical_path,
        "bitstream": family.bitstream if met else None,
        "compiler": compiler,
        "tools": tool_versions() | design.tools,
    }
    shutil.copyfile(design.synthesise() / "yosys.log", folder / "pqcore-yosys.log")
    shutil.copyfile(routed.folder / "nextpnr.log", folder / "pqcore-nextpnr.log")
    partial = folder / f"{family.bitstream}.partial"  # it gets its name only when all else is done
    if met:
        partial.write_bytes(design.bitstream(routed, firmware))
    text = json.dumps(report, indent=2) + "\n"
    (folder / REPORT).write_text(text, encoding="utf-8", newline="\n")
    if not met:
        raise TimingMissedError(_missed(design, outcome, folder, seed is not None), report)
    (folder / _FIRMWARE).write_bytes(firmware.file)
    partial.replace(folder / family.bitstream)
    for name in _RESULTS:
        (folder / f"{name}.old").unlink(missing_ok=True)
    return report


def _missed(design: Design, outcome: seeds.Outcome, folder: Path, seed_was_given: bool) -> str:
    timing, count = outcome.routed.timing, len(outcome.tried)
    slower = design.clock.fastest_within(math.floor(timing.fmax_mhz))
    cure = f"Use --freq {slower:.6g}" if slower else "Shorten that path"
    if seed_was_given:
        cure += ", or leave out --seed, so that several seeds are tried"
    subject = f"the best of {count} seeds" if count > 1 else "the design"
    return (
        f"timing is not met: {subject} reaches {timing.fmax_mhz:.1f} MHz, and the clock is "
        f"{design.clock_mhz:g} MHz. The critical path is {' -> '.join(timing.critical_path)} "
        f"(in full in {folder / 'pqcore-nextpnr.log'}). {cure}."
    )
