"""Measures a user's own program: the cycles of each PQ_BENCH that it runs."""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

from pqcore.bench.own_files import CURE
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.isa.fields import WORD_MASK
from pqcore.sim.console import Console
from pqcore.sim.contracts import checked_program
from pqcore.sim.engines import run_image
from pqcore.sim.record import Retired
from pqcore.sim.run import Engine, Run
from pqcore.sim.toggles import ToggleCounter
from pqcore.sim.usage import Usage
from pqcore.toolchain.compiler import Compiler
from pqcore.toolchain.elf import Image
from pqcore.toolchain.library import RUNTIME
from pqcore.toolchain.progress import log

_REPORT = struct.Struct("<4I")  # what firmware/runtime/bench.S stores: site, name, start, stop
_LONGEST_NAME = 1000  # bytes
_EMPTY_SPAN = 1  # the cycles from one read of the counter to a read straight after it


@dataclass
class Span:
    """One PQ_BENCH, with a figure for each time that it ran."""

    cycles: list[int] = field(default_factory=list)
    toggles: list[int] = field(default_factory=list)  # empty unless the engine counts them

    @property
    def mean_cycles(self) -> int:
        return round(mean(self.cycles))

    @property
    def mean_toggles(self) -> int | None:
        return round(mean(self.toggles)) if self.toggles else None


def build(files: Sequence[Path], config: Config, compiler: Compiler) -> Image:
    options = [
        # Without this, the compiler drops the work on a static array that nothing else uses.
        "-fkeep-persistent-storage-variables"
        if compiler.is_clang
        else "-fno-ipa-reference-addressable",
        # A missing intrinsic then gets one error, and no warning before it.
        "-Werror=implicit-function-declaration",
        # `assert` stores its file's path, whose length would move the program's data.
        *(f"-fmacro-prefix-map={path.absolute().parent}=." for path in files),
    ]
    try:
        return checked_program([*files, RUNTIME / "bench.S"], config, compiler, options=options)
    except PqcoreError as error:
        if re.search(r"function \WPQ_BENCH", str(error)):  # it was taken for an undeclared one
            raise PqcoreError(f"{error}\n{CURE}") from None
        raise


def measure(image: Image, engine: Engine, max_cycles: int | None) -> dict[str, Span]:
    """By name, in the order in which they first ended."""
    config, console, usage = engine.config, Console(), Usage(engine.config)
    spans: dict[tuple[int, str], Span] = {}

    def watch(run: Run) -> None:
        reported = image.symbols.get("pq_bench_reported")  # absent if nothing calls it

        def observe(record: Retired) -> None:
            usage(record)
            if record.pc == reported and not record.trap:
                report = run.read(image.symbols["pq_bench_block"], _REPORT.size)
                site, address, start, stop = _REPORT.unpack(report)
                name = run.read(address, _LONGEST_NAME).partition(b"\0")[0]
                span = spans.setdefault((site, name.decode(errors="replace")), Span())
                span.cycles.append(stop - start & WORD_MASK)
                if isinstance(engine, ToggleCounter):
                    span.toggles.append(engine.between(start, stop))

        run.observer, run.sparse = observe, True

    log.info("Running %s on %s", image.name, config.name)
    run = run_image(engine, image, console, max_cycles=max_cycles, prepare=watch)
    if run.exit_code:
        printed = "".join(f"\n  {line}" for line in console.text.splitlines()[-5:])
        raise PqcoreError(
            f"{image.name} exited with status {run.exit_code} on {config.name}, so no cycles are "
            "reported. Its main must return 0 when its results are right."
            + (f" Its output ended with:{printed}" if printed else "")
        )
    if not spans:
        raise PqcoreError(f"no PQ_BENCH of {image.name} ran on {config.name}. {CURE}")
    if not all(name.strip() for _, name in spans):
        raise PqcoreError(f"a PQ_BENCH of {image.name} has an empty name. Give it a name.")
    usage.warn()
    named = _numbered(spans)
    if empty := [f'"{name}"' for name, span in named.items() if min(span.cycles) == _EMPTY_SPAN]:
        log.warning(
            "warning: no instruction ran inside %s on %s. The compiler may have done the work "
            "earlier, or dropped it. Put the inputs and outputs in variables, and PQ_KEEP each.",
            ", ".join(empty),
            config.name,
        )
    return named


def _numbered(spans: dict[tuple[int, str], Span]) -> dict[str, Span]:
    """The second PQ_BENCH that is named "f" becomes "f (2)"."""
    named: dict[str, Span] = {}
    for (_, name), span in spans.items():
        unique, number = name, 1
        while unique in named:
            number += 1
            unique = f"{name} ({number})"
        named[unique] = span
    return named
