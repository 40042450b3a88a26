"""The three kinds of work in a sweep, and the content by which their results are cached."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from amaranth.back import rtlil  # pyright: ignore[reportAttributeAccessIssue]

from pqcore import resources
from pqcore.area.cells import Library
from pqcore.area.measure import measure
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.fpga import capacity
from pqcore.fpga.board import Board
from pqcore.fpga.flow import Design
from pqcore.loading.outside import python_files
from pqcore.sweep.suites import Suite, simulator
from pqcore.toolchain import isolated, yowasp
from pqcore.toolchain.cache import digest, folder_digest
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.intrinsics import c_header
from pqcore.toolchain.library_files import extension_sources, source_files

_SOURCES = ("py", "c", "cc", "h", "S")


@dataclass(frozen=True)
class Outcome:
    """A job that fails keeps what it measured until then."""

    items: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    error: str | None = None


@dataclass(frozen=True, eq=False)
class Simulation:
    config: Config
    benchmark: Suite
    engine: str
    cc: str | None
    compiler: str  # the description of what `cc` must find

    @property
    def step(self) -> str:
        return self.benchmark.suite

    def content(self) -> list[str]:
        return [self.benchmark.content(), self.engine, self.compiler]

    def run(self) -> Iterator[dict[str, Any]]:
        if (compiler := find_compiler(self.cc)).description != self.compiler:
            raise PqcoreError(
                f"the worker's compiler is {compiler.description}, not {self.compiler}. Use "
                "--cc zig, which comes with pqcore."
            )
        return self.benchmark.measure(simulator(self.config, self.engine), compiler)


@dataclass(frozen=True, eq=False)
class Placement:
    config: Config
    board: Board
    seed: int | None  # None: only the area

    @property
    def step(self) -> str:
        return f"{self.board.name}, {f'seed {self.seed}' if self.seed else 'area'}"

    def content(self) -> list[str]:
        return [repr(replace(self.board, name="", file=Path())), str(self.seed)]

    def run(self) -> Iterator[dict[str, Any]]:
        design = Design(self.config, self.board)
        yield (used := design.usage())
        if lacking := capacity.shortages(used, self.board):
            raise PqcoreError(f"it does not fit: it needs {'; and '.join(lacking)}.")
        if self.seed:
            yield {"fmax_mhz": design.route(self.seed).timing.fmax_mhz}


@dataclass(frozen=True, eq=False)
class GateCount:
    config: Config
    library: Library

    step = "gate equivalents"
    KEYS = ("gate_equivalents", "memory_bits", "area_um2", "delay_ns")

    def content(self) -> list[str]:
        return self.library.content()

    def run(self) -> Iterator[dict[str, Any]]:
        total = measure(self.config, self.library).total
        yield {key: total[key] for key in self.KEYS}


Job = Simulation | Placement | GateCount


def perform(job: Job) -> Outcome:
    return collect(type(job).run, job)


def collect(*work: Any) -> Outcome:
    outcome = Outcome()
    try:
        for item in isolated.stream(*work, warn=outcome.warnings.append):
            outcome.items.append(item)
    except PqcoreError as error:
        return replace(outcome, error=str(error))
    return outcome


@cache
def installation() -> str:
    """All of pqcore, and of its tools, that a figure can depend on."""
    sources = [folder_digest(resources.PACKAGE, f"*.{suffix}") for suffix in _SOURCES]
    tools = [version("amaranth"), *map(yowasp.package_version, yowasp.TOOLS)]
    return digest([*sources, folder_digest(resources.FIRMWARE, "*"), *tools])


def key_of(job: Job) -> str:
    return digest([installation(), _content_of(job.config), *job.content()])


@cache
def _content_of(config: Config) -> str:
    """Neither its name nor the place of its files counts."""
    built_in = [each for each in config.extensions if isinstance(each, str)]
    parts: list[str | bytes] = [repr(config.settings() | {"name": None, "extensions": built_in})]
    if config.outside:  # a unit may be made from data that no Python file holds
        files = (each for each in config.extensions if isinstance(each, Path))
        parts += [text for path in files for text in python_files(path).values()]
        units = (each.make_unit() for each in config.outside if each.unit)
        parts += [rtlil.convert(each, emit_src=False) for each in units]
        parts += [c_header(config), repr(extension_sources(config))]
        parts += [path.read_bytes() for each in config.outside for path in source_files(each)]
    return digest(parts)
