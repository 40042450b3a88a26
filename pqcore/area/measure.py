"""A core's area, as rows whose keys are in docs/area.md."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pqcore.area.cells import Library
from pqcore.area.delay import longest_path
from pqcore.area.parts import TOTAL, Design, design_of
from pqcore.area.synthesis import MEMORY, Instance, Netlist, synthesise
from pqcore.config import Config
from pqcore.toolchain import yowasp
from pqcore.toolchain.cache import cached, folder_digest
from pqcore.toolchain.progress import log

Row = dict[str, Any]

_FILE = "area.json"


@dataclass(frozen=True)
class Area:
    rows: list[Row]  # one for each part and unit, and then the total
    memories: list[Row]
    longest_path: list[str]  # the parts along it; none without a real library

    @property
    def total(self) -> Row:
        return self.rows[-1]


def measure(config: Config, library: Library) -> Area:
    design = design_of(config)

    def build(folder: Path) -> None:
        log.info("Mapping %s to the %s library with Yosys", config.name, library.name)
        with TemporaryDirectory(dir=folder) as work:  # a netlist is too large to keep
            area = area_of(design, synthesise(design, library, Path(work)), library)
        (folder / _FILE).write_text(json.dumps(asdict(area)), encoding="utf-8", newline="\n")

    folder = cached("area", [*content_of(design), *library.content()], build)
    return Area(**json.loads((folder / _FILE).read_bytes()))


def content_of(design: Design) -> list[str]:
    """All but the library that its area depends on: the hardware, this package and Yosys."""
    method = folder_digest(Path(__file__).parent, "*.py")
    return [design.rtlil, repr(design.modules), method, yowasp.package_version("yosys")]


def area_of(design: Design, netlist: Netlist, library: Library) -> Area:
    rows = [
        part._asdict() | _figures([x for x in netlist.instances if x.part == part], library)
        for part in design.modules
    ]
    total = {"name": TOTAL, "kind": TOTAL} | _figures(netlist.instances, library)
    # So that a column adds up, whatever was rounded.
    total["gate_equivalents"] = sum(row["gate_equivalents"] for row in rows)
    memories = [_memory(each) for each in netlist.instances if each.type == MEMORY]
    if not library.is_real:
        return Area([*rows, total], memories, [])
    path = longest_path(netlist, library)
    return Area([*rows, total | {"delay_ns": round(path.nanoseconds, 3)}], memories, path.parts)


def _figures(instances: Sequence[Instance], library: Library) -> Row:
    cells = [library.cells[each.type] for each in instances if each.type != MEMORY]
    area = sum(cell.area for cell in cells)
    return {
        "gate_equivalents": round(area / library.nand.area),
        "cells": len(cells),
        "flip_flops": sum(cell.is_flip_flop for cell in cells),
        "memory_bits": sum(_memory(each)["bits"] for each in instances if each.type == MEMORY),
        "area_um2": round(area, 2) if library.is_real else None,
        "delay_ns": None,
    }


def _memory(instance: Instance) -> Row:
    words, width, reads, writes = (
        int(instance.parameters[key], 2) for key in ("SIZE", "WIDTH", "RD_PORTS", "WR_PORTS")
    )
    return {
        "unit": instance.part.name,
        "name": instance.name.split(".", 2)[-1],  # after `units` and the unit's own name
        "words": words,
        "width": width,
        "bits": words * width,
        "read_ports": reads,
        "write_ports": writes,
    }
