"""Reads the figures out of the records."""

from dataclasses import dataclass
from statistics import median
from typing import Any

from results import records
from results.plan import SEEDS, SLICES

Row = dict[str, Any]


def bench(name: str) -> list[Row]:
    """The rows of a benchmark such as mlkem.768.max; none if it has not been measured."""
    record = records.load(f"bench.{name}")
    return record.output["rows"] if record and record.output else []


def slices() -> list[Row]:
    """The rows of the sweep of the Keccak unit's width."""
    record = records.load(SLICES)
    return record.output["rows"] if record and record.output else []


@dataclass(frozen=True)
class Routing:
    """One preset on one board, with every seed."""

    by_seed: list[float | None]  # Fmax in MHz; None for a seed that did not finish routing
    report: Row  # of one seed, for what all seeds share

    @property
    def median_mhz(self) -> float:
        """A seed that did not route counts as the slowest."""
        return median(mhz or 0 for mhz in self.by_seed)


def routing(board: str, preset: str) -> Routing | None:
    """None unless every seed has been tried on the same hardware, and most of them routed."""
    seeds = [each for seed in SEEDS if (each := records.load(f"build.{board}.{preset}.{seed}"))]
    reports = [each.output for each in seeds if each.output]
    if len(seeds) < len(SEEDS) or 2 * len(reports) < len(SEEDS):
        return None
    if len({each.sources for each in seeds}) > 1 or len({each["luts"] for each in reports}) > 1:
        return None
    return Routing([each.output["fmax_mhz"] if each.output else None for each in seeds], reports[0])
