"""Synthesis, and the checks of its result that the tools leave to us."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from pqcore.errors import PqcoreError
from pqcore.fpga.family import ICE40
from pqcore.toolchain import yowasp
from pqcore.toolchain.cache import cached
from pqcore.toolchain.progress import log
from pqcore.units.mapper import BOXES_AS_WIRES, BOXES_FOR_MAPPING

_CONFLICT = re.compile(r"^Warning: (Driver-driver conflict|multiple conflicting drivers)", re.M)
# How the ice40_dsp pass logs each register that it moves into a DSP block.
_DSP_INPUT = re.compile(r" ff(?:A|B|CD):(\S+)")
_DSP_PRODUCT = re.compile(r" ff(?:FJKG|H|O):(\S+)")


def synthesise(rtlil: str, command: str) -> Path:
    """The folder that holds top.json and yosys.log. `command` ends with a synth pass."""
    passes = [
        "read_rtlil top.il",
        "delete t:$check t:$print",  # Assert and Print are for simulators
        "read_verilog -lib -specify boxes.v",
        f"{command} -top top -run :check",
    ]
    passes += [
        "techmap -map wires.v",
        "opt_clean",
        "autoname",
        "stat",
        "blackbox =A:whitebox",
        "write_json top.json",
    ]
    script = "; ".join(passes)
    files = {"top.il": rtlil, "boxes.v": BOXES_FOR_MAPPING, "wires.v": BOXES_AS_WIRES}

    def build(folder: Path) -> None:
        log.info("Synthesising with Yosys")
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
        yowasp.run("yosys", ["-q", "-l", "yosys.log", "-p", script], folder)

    folder = cached("netlist", [*files.values(), script, yowasp.package_version("yosys")], build)
    if fault := _miscompiled((folder / "yosys.log").read_text("utf-8", "replace")):
        raise PqcoreError(
            f"Yosys made a wrong netlist: {fault}. It does so on iCE40 when one product's register "
            "feeds another DSP block, as in a sum of two products. Instantiate SB_MAC16 there, "
            "or build for an ECP5 board."
        )
    return folder


def _miscompiled(yosys_log: str) -> str | None:
    """Yosys drops a multiplier and carries on, with a warning at most."""
    if conflict := _CONFLICT.search(yosys_log):
        return conflict[1]
    inputs, products = (set(each.findall(yosys_log)) for each in (_DSP_INPUT, _DSP_PRODUCT))
    return "it moved one register into two DSP blocks" if inputs & products else None


class Netlist:
    def __init__(self, folder: Path) -> None:
        self._whole = json.loads((folder / "top.json").read_text(encoding="utf-8"))
        self.cells: dict[str, dict[str, Any]] = self._whole["modules"]["top"]["cells"]

    def save(self, folder: Path, sites: dict[str, str]) -> None:
        """With each of these cells fixed at its site."""
        for name, site in sites.items():
            self.cells[name]["attributes"]["BEL"] = site
        (folder / "top.json").write_text(json.dumps(self._whole), encoding="utf-8", newline="\n")

    def count(self, prefix: str) -> int:
        """The cells whose type begins so."""
        return sum(cell["type"].startswith(prefix) for cell in self.cells.values())

    def untimed_dsps(self) -> list[str]:
        """The iCE40 DSP blocks that share a cycle with other logic.

        nextpnr takes every port of one for a register, so it would miss a path through them.
        """
        steady: set[int | str] = {"0", "1", "x"}
        ends: Counter[int | str] = Counter()
        for cell in self.cells.values():
            ends.update(bit for bits in cell["connections"].values() for bit in bits)
            if cell["type"].startswith(ICE40.flip_flop):
                steady.update(cell["connections"]["Q"])

        def is_timed(dsp: dict[str, Any]) -> bool:
            ports = dsp["connections"]

            def setting(name: str) -> int:
                return int(dsp["parameters"].get(name, "0"), 2)

            # An output shows the accumulator's register (1), or the product and its register (3).
            registered = (1, 3) if setting("PIPELINE_16x16_MULT_REG2") else (1,)
            halves = {"BOT": ports["O"][:16], "TOP": ports["O"][16:]}
            return all(
                setting(f"{port}_REG") or steady.issuperset(ports.get(port, ())) for port in "ABCD"
            ) and all(
                setting(f"{half}OUTPUT_SELECT") in registered
                for half, bits in halves.items()
                if any(ends[bit] > 1 for bit in bits)
            )

        dsps = {name: cell for name, cell in self.cells.items() if cell["type"] == "SB_MAC16"}
        return [name for name, cell in dsps.items() if not is_timed(cell)]
