"""Maps a design to a library's cells with Yosys, and keeps track of whose each cell is."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pqcore.area.cells import BUFFER, Library
from pqcore.area.for_yosys import liberty_text
from pqcore.area.parts import Design, Part
from pqcore.errors import PqcoreError
from pqcore.toolchain import yowasp

MEMORY = "$mem_v2"

Net = int | str  # a number, or a constant such as "0"

# ABC's commands. `amap` seeks the least area, whatever the delay.
_MAPPING = ("strash", "dch", "amap -m")
# In a real library, a gate that drives too many others is very slow.
_BUFFERING = ("topo", "buffer -p -N 10", "upsize", "dnsize")


@dataclass(frozen=True)
class Instance:
    name: str
    type: str  # a cell of the library, or MEMORY
    part: Part
    pins: dict[str, list[Net]]
    parameters: dict[str, str]


@dataclass(frozen=True)
class Netlist:
    instances: list[Instance]
    ports: dict[str, list[Net]]


def synthesise(design: Design, library: Library, folder: Path) -> Netlist:
    """It works in `folder`, and leaves Yosys's netlist there as top.json."""
    mapping = _MAPPING + (_BUFFERING if library.is_real else ())
    files = {
        "top.il": design.rtlil,
        "cells.lib": liberty_text(library.cells.values()),
        "top.ys": "\n".join(_passes(design)),
        "top.abc": "\n".join(mapping),
        # ABC buffers a flip-flop's output, or a part's input, only if it knows what drives that.
        "top.constr": f"set_driving_cell {library.alike(BUFFER)[0].name}",
    }
    for name, text in files.items():
        (folder / name).write_text(text + "\n", encoding="utf-8", newline="\n")
    try:
        # Once ABC has run, this Yosys prints nothing more. Its errors reach only the log.
        yowasp.run("yosys", ["-q", "-l", "yosys.log", "-s", "top.ys"], folder)
    except yowasp.ToolError:
        raise _failure(library, folder) from None

    top = _read_json(folder / "top.json")["modules"]["top"]
    parts = list(design.modules)
    instances = [
        Instance(
            name,
            cell["type"],
            parts[int(cell["attributes"]["part"], 2)],
            cell["connections"],
            cell["parameters"],
        )
        for name, cell in top["cells"].items()
    ]
    for each in instances:
        if each.type not in library.cells and each.type != MEMORY:
            raise PqcoreError(
                f"{each.part.name} has a cell of type {each.type}, for which the library "
                f"{library.name} has nothing. Build it from plain logic and registers."
            )
    return Netlist(instances, {name: port["bits"] for name, port in top["ports"].items()})


def _read_json(path: Path) -> dict[str, Any]:
    """Yosys writes each byte of a character beyond ASCII as a negative number."""
    content = path.read_bytes()
    return json.loads(re.sub(rb"\\uFFFFFF(..)", lambda x: bytes([int(x[1], 16)]), content))


def _passes(design: Design) -> list[str]:
    modules = [(n, part, x) for n, (part, each) in enumerate(design.modules.items()) for x in each]
    return [
        "read_rtlil top.il",
        "delete t:$check t:$print",  # Assert and Print are for simulators
        "hierarchy -check -top top",
        "proc -norom",
        "setattr -unset init",  # on a chip, only a reset gives a flip-flop a first value
        *(f"setattr -mod -set keep_hierarchy 1 {module}" for _, _, module in modules),
        "flatten",
        "memory_collect",
        # The pipeline's only memory is a queue of a few words.
        *(f"memory_map {module}" for _, part, module in modules if part.kind == "pipeline"),
        # With -hier, constants and unused outputs are followed from one part into another.
        "opt -hier",
        "wreduce",
        "peepopt",
        "opt_clean",
        "alumacc",
        "opt -fast -full -hier",
        "techmap",
        "opt -fast -hier",
        "read_liberty -lib cells.lib",
        "dfflibmap -liberty cells.lib",
        "abc -liberty cells.lib -constr top.constr -script top.abc",
        *(f"setattr -set part {n} {module}/c:*" for n, _, module in modules),
        "setattr -mod -unset keep_hierarchy",
        "flatten -noscopeinfo",
        "delete t:$scopeinfo",
        "opt_clean -purge",
        "write_json top.json",
    ]


def _failure(library: Library, folder: Path) -> PqcoreError:
    log = folder / "yosys.log"
    lines = log.read_text("utf-8", "replace").splitlines() if log.exists() else []
    errors = (line.partition("ERROR: ")[2] for line in lines if "ERROR: " in line)
    reason = next(errors, "it crashed, or was killed").rstrip(".")
    cure = "Use a library with a plain flip-flop and the usual gates, and units of plain logic."
    return PqcoreError(f"Yosys cannot map the core to the library {library.name}: {reason}. {cure}")
