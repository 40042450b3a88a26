"""A core's RTLIL, and which of its modules count towards each row of an area report."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from amaranth.back import rtlil  # pyright: ignore[reportAttributeAccessIssue]

from pqcore.config import FLIP_FLOPS, Config
from pqcore.pipeline.choice import core_class

TOTAL = "total"

# Amaranth names a module by its path, and adds $ and a number if a signal has that name too.
_MODULE = re.compile(r"^module \\(top\S*)$", re.MULTILINE)
_UNIT = re.compile(r"top\.units\.(\d+)_\w+")
_PIPELINE = re.compile(r"top\.(?:commit\.(?=csr)|execute\d\.(?=alu))?([a-z_]+)\d*")
_GLUE = ("top", "top.units")  # what joins the other parts
_ORDER = (
    *("fetch", "predictor", "queue", "pairing", "decode", "regfile", "forwarding", "hazards"),
    *("execute", "alu", "stack_guard", "merge", "commit", "csr", "writeback", "shared_bus"),
)


class Part(NamedTuple):
    name: str
    kind: str  # "pipeline" or "unit"


@dataclass(frozen=True)
class Design:
    rtlil: str
    modules: dict[Part, list[str]]  # in a report's order. Any other module counts as its parent


def as_on_a_chip(config: Config) -> Config:
    return config.with_settings(register_file=FLIP_FLOPS)


def design_of(config: Config) -> Design:
    config = as_on_a_chip(config)
    text = rtlil.convert(core_class(config)(config), name="top", emit_src=False)
    pipeline: dict[str, list[str]] = {name: [] for name in (*_ORDER, "glue")}
    units: dict[int, list[str]] = {n: [] for n in range(len(config.all_extensions))}
    for module in _MODULE.findall(text):
        path = re.sub(r"\$\d+", "", module)
        if path in _GLUE:
            pipeline["glue"].append(module)
        elif found := _UNIT.fullmatch(path):
            units[int(found[1])].append(module)
        elif found := _PIPELINE.fullmatch(path):
            pipeline.setdefault(found[1], []).append(module)

    modules = {Part(name, "pipeline"): each for name, each in pipeline.items() if each}
    taken = {TOTAL, *pipeline}
    for index, extension in enumerate(config.all_extensions):
        name = extension.name
        while name in taken:
            name += " (unit)"
        taken.add(name)
        modules[Part(name, "unit")] = units[index]
    return Design(text, modules)
