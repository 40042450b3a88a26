"""What the tables and the JSON of all suites share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from rich import box
from rich.table import Table

from pqcore.config import PRESETS, Config
from pqcore.toolchain.versions import tool_versions

FORMAT = 1


@dataclass(frozen=True)
class Setting:
    """Where a suite ran."""

    configs: Sequence[Config]
    engine: str
    compiler: str | None  # None for a program that came linked
    port: str | None = None  # of the board, if `engine` is "board"
    clock_mhz: float | None = None  # the same

    @property
    def source(self) -> str:
        if self.port:
            return f"the board on {self.port}"
        return "model" if self.engine == "model" else "RTL simulation"

    def document(self, suite: str, rows: list[dict[str, Any]]) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "suite": suite,
            "rows": [row | {"source": self.source} for row in rows],
            "config": [config.settings() for config in self.configs],
            "engine": self.engine,
            "compiler": self.compiler,
            "tools": tool_versions(),
        }

    def notes(self) -> list[str]:
        engine = "" if self.engine in ("model", "board") else f" ({self.engine} engine)"
        firmware = f"; firmware by {self.compiler}" if self.compiler else ""
        lines = [f"Measured: {self.source}{engine}{firmware}."]
        if self.port and len(self.configs) > 1:
            lines.append("Every column ran on that one core, with only its config's instructions.")
        for config in self.configs:
            # A board does not tell the options of its units.
            lines += notes_of_changes(replace(config, options=()) if self.port else config)
        return lines


def notes_of_changes(config: Config) -> list[str]:
    """How a config differs from the preset of its name, if it does."""
    preset = Config.preset(config.name if config.name in PRESETS else "rv32im").settings()
    keys = config.settings().items()
    changes = [f"{k} = {v}" for k, v in keys if k != "name" and preset.get(k) != v]
    return [f"{config.name} has {', '.join(changes)}."] if changes else []


def empty_table(first_heading: str) -> Table:
    return Table(first_heading, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
