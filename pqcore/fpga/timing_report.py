"""Reads nextpnr's --report."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True)
class TimingReport:
    fmax_mhz: float
    critical_path: list[str]  # the named signals along it

    @classmethod
    def read(cls, path: Path) -> Self:
        report = json.loads(path.read_text(encoding="utf-8"))
        # nextpnr-ice40 takes a constant on an unused clock input for a clock.
        clocks = (name for name in report["fmax"] if "$PACKER_" not in name)
        clock = min(clocks, key=lambda name: report["fmax"][name]["achieved"])
        paths = (
            each["path"]
            for each in report["critical_paths"]
            if clock in each["from"] and clock in each["to"]
        )
        return cls(report["fmax"][clock]["achieved"], _signals(next(paths, [])))


def _signals(steps: list[dict[str, Any]]) -> list[str]:
    names = (
        [
            steps[0]["to"]["cell"],
            *(step["net"] for step in steps if "net" in step),
            steps[-1]["to"]["cell"],
        ]
        if steps
        else []
    )
    return list(dict.fromkeys(filter(None, map(signal_name, names))))


def signal_name(name: str) -> str:
    """Yosys names a cell or net that it made after a nearby signal, with a suffix in capitals."""
    return re.split(r"_[A-Z]|__|\$|\[|\.\d+(?!\w)", name)[0].removeprefix("system.")
