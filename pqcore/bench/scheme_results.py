"""Runs a suite of whole schemes on several configs, and lays out what they measured."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from statistics import mean
from typing import Any

from rich.table import Table
from rich.text import Text

from pqcore.bench import schemes
from pqcore.bench.advice import hashing_advice
from pqcore.bench.clock import board_of, known_clock_mhz
from pqcore.bench.meter import SHARES, Measures, Meter
from pqcore.bench.published import BREAKDOWN, PQVALUE_PAPER, SCHEMES
from pqcore.bench.report import Setting, empty_table
from pqcore.bench.schemes import Row
from pqcore.config import Config
from pqcore.errors import unknown
from pqcore.toolchain.compiler import Compiler


@dataclass(frozen=True)
class Results:
    setting: Setting
    suite: str
    rows: Sequence[Sequence[Row]]  # for each config

    def figures(self) -> list[dict[str, Any]]:
        """Cycles are the mean of a row's runs, and stack the most."""
        figures = []
        for config, rows in zip(self.setting.configs, self.rows, strict=True):
            mhz = self.setting.clock_mhz or known_clock_mhz(config)
            for row in rows:
                cycles = row.cycles
                microseconds = round(cycles / mhz, 1) if mhz else None
                shares = {
                    name: round(mean(run.shares[name] for run in row.runs))
                    for name in row.runs[0].shares
                }
                figures.append(
                    {"name": row.name, "label": row.label, "config": config.name, "cycles": cycles}
                    | {"clock_mhz": mhz, "microseconds": microseconds, "shares": shares}
                    | {"stack_bytes": max(run.stack for run in row.runs) or None}
                    | {"code_bytes": row.runs[0].code or None}
                    | {"published": self._published(config, row)}
                    | row.details
                )
        return figures

    def as_json(self) -> dict[str, Any]:
        return self.setting.document(self.suite, self.figures())

    def as_table(self) -> Table:
        table = empty_table("")
        table.add_column("config")
        systems = self._systems()
        for heading in ("cycles", "us", "stack", "code"):
            table.add_column(heading, justify="right")
        for system in systems:
            table.add_column(Text(f"published\n{system}"), justify="right")
        for row in self._by_operation():
            figures = (
                row["cycles"],
                row["microseconds"] and round(row["microseconds"]),
                row["stack_bytes"],
                row["code_bytes"],
            )
            cells = (*figures, *map(row["published"].get, systems))
            table.add_row(row["label"], row["config"], *(f"{n:,}" if n else "-" for n in cells))
        return table

    def notes(self) -> list[str]:
        figures, lines = self.figures(), self.setting.notes()
        if self.setting.port:
            lines.append(f"Times are at the board's clock, {self.setting.clock_mhz:g} MHz.")
        else:
            lines += ["Stack and code are in bytes.", *self._clock_notes()]
        lines += self._form_notes()
        lines += [
            f"{row['label']} on {row['config']}: the mean of {row['messages']} messages"
            + (f", which took {row['rounds']} rounds on average." if "rounds" in row else ".")
            for row in figures
            if "messages" in row
        ]
        lines += self._hashing_notes()
        if self.suite == "hqc" and self._systems():
            lines.append("The published cycles are for HQC's 2025 version, which has no key")
            lines.append("expansion in decapsulation.")
        return lines + [
            f"Published, on another core: {system} is {SCHEMES[system].source}."
            for system in self._systems()
        ]

    def _hashing_notes(self) -> list[str]:
        """Of the cores that hash in software, those where that takes most of these cycles."""
        slow = []
        for config, rows in zip(self.setting.configs, self.rows, strict=True):
            runs = [row.runs[0] for row in rows]
            hashing = sum(run.shares.get("hashing", run.cycles) for run in runs)
            if 2 * hashing > sum(run.cycles for run in runs):
                slow.append(config)
        return hashing_advice(slow)

    def _form_notes(self) -> list[str]:
        """Which form of ML-DSA was measured."""
        configs: dict[tuple[str, str], list[str]] = {}
        for row in self.figures():
            if "form" in row and row["name"].endswith("_sign"):
                scheme = row["label"].removesuffix(" sign")
                configs.setdefault((scheme, row["form"]), []).append(row["config"])
        return [
            f"{scheme} is in its {form} form on {', '.join(names)}."
            for (scheme, form), names in configs.items()
        ]

    def _clock_notes(self) -> list[str]:
        clocks = [(config, known_clock_mhz(config)) for config in self.setting.configs]
        lines = []
        if known := dict.fromkeys(
            f"{mhz:g} MHz for {each.name} on {board_of(each)}" for each, mhz in clocks if mhz
        ):
            lines.append(f"Times are at the board's default clock: {', '.join(known)}.")
        if others := dict.fromkeys(each.name for each, mhz in clocks if not mhz):
            lines.append(
                f"No time is given for {', '.join(others)}: only an unchanged preset has a known "
                "clock. `pqcore sweep --board ulx3s` measures the clock of any other core."
            )
        return lines

    def _published(self, config: Config, row: Row) -> dict[str, int]:
        return {
            name: each.cycles[row.name] for name, each in SCHEMES.items() if row.name in each.cycles
        }

    def _systems(self) -> list[str]:
        return [name for name in SCHEMES if any(name in row["published"] for row in self.figures())]

    def _by_operation(self) -> list[dict[str, Any]]:
        longest_first = sorted(self.rows, key=len, reverse=True)  # a board may skip some rows
        order = [row.label for rows in longest_first for row in rows]
        return sorted(self.figures(), key=lambda row: order.index(row["label"]))


class Breakdown(Results):
    def as_table(self) -> Table:
        table = empty_table("thousands of cycles")
        table.add_column("config")
        for prefix in ("", "published\n"):
            for heading in ("total", *SHARES):
                table.add_column(f"{prefix}{heading}", justify="right")
        for row in self._by_operation():
            own = (row["cycles"], *row["shares"].values())
            cells = (*own, *map(row["published"].get, ("total", *SHARES)))
            table.add_row(
                row["label"], row["config"], *(f"{n / 1000:,.0f}" if n else "-" for n in cells)
            )
        return table

    def notes(self) -> list[str]:
        return [
            *self.setting.notes(),
            *self._form_notes(),
            "Signing is of a message that takes one round.",
            "Hashing is the time in the sponge's functions.",
            "Published, on another core: the least cycles of round-3 Dilithium-3 on RI5CY.",
            f"Source: {PQVALUE_PAPER}, table 5.",
        ]

    def _published(self, config: Config, row: Row) -> dict[str, int]:
        figures = BREAKDOWN.get(
            (frozenset(part.definition.name for part in config.parts), row.name.partition("_")[2])
        )
        return {k: 1000 * n for k, n in zip(("total", *SHARES), figures or (), strict=False)}


def simulate(
    suite: str, configs: Sequence[Config], *, engine: str, compiler: Compiler, **options: Any
) -> Results:
    rows = _rows(measurer(suite, **options), configs, engine, compiler)
    return Results(Setting(configs, engine, compiler.description), suite, rows)


def measurer(
    suite: str, *, only: Sequence[str] = (), **options: Any
) -> Callable[[Measures], Iterable[Row]]:
    """What runs the chosen parts of a suite on one core."""
    chosen = dict.fromkeys(map(str.lower, only)) or schemes.USUAL_SETS[suite]
    for name in chosen:
        if name not in schemes.SETS[suite]:
            raise unknown(f"part of the {suite} suite", name, schemes.SETS[suite])

    def measure(meter: Measures) -> Iterable[Row]:
        return (row for name in chosen for row in getattr(schemes, suite)(meter, name, **options))

    return measure


def breakdown(configs: Sequence[Config], *, engine: str, compiler: Compiler) -> Results:
    """ML-DSA-65 on each config, without and with the Keccak unit."""
    with_unit = (c.with_settings(name=f"{c.name}+keccak", extensions=["keccak"]) for c in configs)
    configs = [
        *configs,
        *(b for a, b in zip(configs, with_unit, strict=True) if a.extensions != b.extensions),
    ]
    signer, fastest = schemes.Signer("65"), Meter(configs[-1], engine=engine, compiler=compiler)
    lucky = next(n for n in count() if schemes.rounds(signer.sign(fastest, n)) == 1)
    rows = _rows(lambda meter: signer.rows(meter, [lucky]), configs, engine, compiler)
    return Breakdown(Setting(configs, engine, compiler.description), "breakdown", rows)


def _rows(
    suite: Callable[[Meter], Iterable[Row]],
    configs: Sequence[Config],
    engine: str,
    compiler: Compiler,
) -> list[list[Row]]:
    rows = []
    for config in configs:
        meter = Meter(config, engine=engine, compiler=compiler)
        rows.append(list(suite(meter)))
        meter.usage.warn()
    return rows
