"""Runs the `cpi` suite on several configs, and lays out what they measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Any

from rich.table import Table
from rich.text import Text

from pqcore.bench import cpi
from pqcore.bench.output import simulated_output
from pqcore.bench.report import Setting, empty_table
from pqcore.config import Config
from pqcore.sim.engines import ENGINES
from pqcore.toolchain.compiler import Compiler


@dataclass(frozen=True)
class Results:
    setting: Setting
    counts: Sequence[dict[str, tuple[int, int]]]  # cycles and instructions, for each config

    def as_json(self) -> dict[str, Any]:
        rows = [
            {"name": name, "config": config.name, "cycles": cycles, "instructions": instructions}
            | {"cpi": round(cycles / instructions, 3)}
            for config, counts in zip(self.setting.configs, self.counts, strict=True)
            for name, (cycles, instructions) in counts.items()
        ]
        return self.setting.document("cpi", rows)

    def as_table(self) -> Table:
        table = empty_table("")
        for config in self.setting.configs:
            table.add_column(Text(f"{config.name}\ncycles"), justify="right")
            table.add_column("per\ninstruction", justify="right")
        for name, label in cpi.PROGRAMS.items():
            pairs = (counts[name] for counts in self.counts)
            table.add_row(label, *(cell for c, n in pairs for cell in (f"{c:,}", f"{c / n:.2f}")))
        means = (geometric_mean(c / n for c, n in counts.values()) for counts in self.counts)
        table.add_row("Geometric mean", *(cell for each in means for cell in ("", f"{each:.2f}")))
        return table

    def notes(self) -> list[str]:
        return self.setting.notes()


def simulate(configs: Sequence[Config], *, engine: str, compiler: Compiler) -> Results:
    outputs = (
        simulated_output(cpi.firmware(each, compiler), ENGINES[engine](each)) for each in configs
    )
    return Results(Setting(configs, engine, compiler.description), list(map(cpi.parse, outputs)))
