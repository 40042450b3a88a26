"""Runs a user's own benchmark on several configs, and lays out what they measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.table import Table
from rich.text import Text

from pqcore.bench import own_code
from pqcore.bench.own_code import Span
from pqcore.bench.own_files import read_benchmark
from pqcore.bench.report import Setting, empty_table
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.sim.engines import ENGINES
from pqcore.toolchain.compiler import Compiler
from pqcore.toolchain.progress import log


@dataclass(frozen=True)
class Results:
    """Speed-ups are over the first config. A PQ_BENCH need not run on every config."""

    suite: str
    setting: Setting
    spans: Sequence[dict[str, Span]]  # for each config

    def as_json(self) -> dict[str, Any]:
        return self.setting.document(self.suite, self._rows())

    def as_table(self) -> Table:
        table = empty_table("cycles")
        for index, config in enumerate(self.setting.configs):
            table.add_column(Text(config.name), justify="right")
            if index:
                table.add_column("speed-up", justify="right")
        for name in dict.fromkeys(name for spans in self.spans for name in spans):
            cells = []
            for index, spans in enumerate(self.spans):
                cells.append(f"{spans[name].mean_cycles:,}" if name in spans else "-")
                if index:
                    speedup = self._speedup(name, spans)
                    cells.append("-" if speedup is None else f"{speedup:.2f}x")
            table.add_row(Text(name), *cells)
        return table

    def notes(self) -> list[str]:
        means = [
            f'"{row["name"]}" on {row["config"]} is the mean of {row["runs"]:,} runs, which took '
            f"from {row['min_cycles']:,} to {row['max_cycles']:,} cycles."
            for row in self._rows()
            if row["runs"] > 1
        ]
        return means + self.setting.notes()

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "config": config.name,
                "cycles": span.mean_cycles,
                "speedup": self._speedup(name, spans),
                "runs": len(span.cycles),
                "min_cycles": min(span.cycles),
                "max_cycles": max(span.cycles),
            }
            for config, spans in zip(self.setting.configs, self.spans, strict=True)
            for name, span in spans.items()
        ]

    def _speedup(self, name: str, spans: dict[str, Span]) -> float | None:
        if name not in self.spans[0] or name not in spans:
            return None
        return round(self.spans[0][name].mean_cycles / spans[name].mean_cycles, 2)


def simulate(
    files: Sequence[Path],
    configs: Sequence[Config],
    *,
    engine: str,
    compiler: Compiler,
    max_cycles: int | None = None,
    needs_baseline: bool = True,
) -> Results:
    """Without `needs_baseline`, the first config is left out if only the others can build it."""
    read_benchmark(files, compiler.flags)
    images = [own_code.build(files, each, compiler) for each in configs[1:]]
    try:
        images.insert(0, own_code.build(files, configs[0], compiler))
    except PqcoreError:
        if needs_baseline:
            raise
        log.warning("%s does not build for plain %s, which is left out.", files[0], configs[0].name)
        configs = configs[1:]
    spans = [
        own_code.measure(image, ENGINES[engine](config), max_cycles)
        for image, config in zip(images, configs, strict=True)
    ]
    return Results(str(files[0]), Setting(configs, engine, compiler.with_flags_shown), spans)
