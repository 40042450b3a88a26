"""From points to jobs, and from the outcomes of those to rows."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median

from pqcore.area.cells import Library
from pqcore.errors import PqcoreError
from pqcore.fpga.board import Board
from pqcore.fpga.capacity import LABELS
from pqcore.sweep.costs import ON_AN_FPGA, Costs, Row, mark_front
from pqcore.sweep.jobs import GateCount, Job, Outcome, Placement, Simulation, key_of
from pqcore.sweep.space import Point
from pqcore.sweep.suites import Suite
from pqcore.toolchain.cache import cached, find_cached
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.flags import NO_FLAGS, Flags
from pqcore.toolchain.progress import log

Runner = Callable[[Sequence[Job]], Iterable[tuple[Job, Outcome]]]

_KIND, _FILE = "point", "outcome.json"


@dataclass
class _Entry:
    """A point on a board, with the keys of its jobs."""

    point: Point
    board: Board | None
    error: str | None
    simulations: dict[str, str] = field(default_factory=dict)  # by suite
    placements: dict[int | None, str] = field(default_factory=dict)  # by seed
    gate_count: str | None = None


class Plan:
    def __init__(
        self,
        points: Sequence[Point],
        benchmarks: Sequence[Suite],
        boards: Sequence[Board],
        *,
        seeds: int,
        engine: str,
        cc: str | None,
        flags: Flags = NO_FLAGS,
        library: Library | None = None,
    ) -> None:
        """With a `library`, the area is in gate equivalents."""
        self._library, self.costs = library, ON_AN_FPGA
        if library:
            has_clock = library.is_real or (boards and seeds)
            self.costs = Costs("gate_equivalents", "microseconds" if has_clock else "cycles")
        compiler = find_compiler(cc, flags)
        self.compiler = compiler.with_flags_shown
        self._benchmarks, self._seeds = benchmarks, [*range(1, seeds + 1)] or [None]
        self._simulation = partial(Simulation, engine=engine, cc=cc, compiler=compiler.description)
        self._jobs: dict[str, tuple[Job, str]] = {}  # equal points share them; with a label
        self._outcomes: dict[str, Outcome] = {}
        self._entries = [self._plan(p, board) for board, p in product(boards or [None], points)]
        self._warn_of_twins()

    def _plan(self, point: Point, board: Board | None) -> _Entry:
        entry = _Entry(point, board, point.error)

        def add(job: Job) -> str:
            self._jobs.setdefault(key := key_of(job), (job, f"{point.label}: {job.step}"))
            return key

        try:
            if config := point.config:
                fitted = board.fit(config) if board else config
                for each in self._benchmarks:
                    entry.simulations[each.suite] = add(self._simulation(fitted, each))
                for seed in self._seeds if board else ():
                    assert board
                    entry.placements[seed] = add(Placement(config, board, seed))
                if self._library:
                    entry.gate_count = add(GateCount(fitted, self._library))
        except PqcoreError as error:
            entry.error = str(error)
        if entry.error:
            log.warning("warning: %s cannot be measured: %s", point.label, entry.error)
        return entry

    def _warn_of_twins(self) -> None:
        seen: dict[tuple[str, ...], _Entry] = {}
        for entry in (each for each in self._entries if not each.error):
            twin = seen.setdefault((*entry.simulations.values(), *entry.placements.values()), entry)
            if twin.point is not entry.point:
                labels = entry.point.label, twin.point.label
                log.warning("warning: %s is the same core as %s.", *labels)

    def run(self, runner: Runner) -> None:
        """Each outcome is cached as it comes. A failure is not, so that it is tried again."""
        for key in self._jobs:
            if folder := find_cached(_KIND, [key]):
                self._outcomes[key] = Outcome(**json.loads((folder / _FILE).read_bytes()))
        keys = {job: key for key, (job, _) in self._jobs.items() if key not in self._outcomes}
        log.info("%d jobs, of which %d are cached", len(self._jobs), len(self._outcomes))
        # Seed by seed, so that two jobs seldom wait for one synthesis.
        pending = sorted(keys, key=lambda job: (job.seed or 1) if isinstance(job, Placement) else 0)
        for job, outcome in runner(pending) if pending else ():
            key = keys[job]
            # Points of other names may share the outcome, so `warnings` names them instead.
            core = rf" on {re.escape(job.config.name)}(?=[,.:])"
            outcome = replace(outcome, warnings=[re.sub(core, "", x) for x in outcome.warnings])
            self._outcomes[key] = outcome
            if not outcome.error:
                cached(_KIND, [key], partial(_store, outcome))
            label = self._jobs[key][1] + (" failed" if outcome.error else "")
            log.info("%d of %d jobs done: %s", len(self._outcomes), len(self._jobs), label)

    def warnings(self) -> list[str]:
        """Each once, with the points that gave it."""
        places: dict[str, dict[str, None]] = {}
        for entry in self._entries:
            steps = [*entry.simulations.items(), *(("", x) for x in entry.placements.values())]
            for suite, key in steps:
                label = entry.point.label
                if suite and len(self._benchmarks) > 1:
                    label += f" ({suite})"
                for warning in self._outcomes[key].warnings:
                    places.setdefault(warning.removeprefix("warning: "), {})[label] = None
        return [f"warning: at {'; '.join(labels)}: {text}" for text, labels in places.items()]

    def rows(self) -> list[Row]:
        """Those of one group stand together."""
        groups: dict[tuple[object, ...], list[Row]] = {}
        for entry in self._entries:
            for row in self._rows_of(entry):
                groups.setdefault(group_of(row), []).append(row)
        for group in groups.values():
            mark_front(group, self.costs)
        return [row for group in groups.values() for row in group]

    def _rows_of(self, entry: _Entry) -> Iterator[Row]:
        point, (hardware, problems) = entry.point, self._hardware(entry)
        if self._library:
            gates = self._outcomes[entry.gate_count] if entry.gate_count else Outcome()
            hardware |= _on_a_chip(gates)
            problems += [gates.error] if gates.error and gates.error not in problems else []
        place = {"config": point.base, "values": point.values, "point": point.label}
        place["board"] = entry.board and entry.board.name
        for suite in (each.suite for each in self._benchmarks):
            key = entry.simulations.get(suite)
            outcome = self._outcomes[key] if key else Outcome(error=entry.error)
            failed = {"name": suite, "label": suite, "cycles": None, "toggles": None}
            for figures in [*outcome.items, failed] if outcome.error else outcome.items:
                reasons = [outcome.error, *problems] if figures is failed else problems
                yield (
                    place
                    | {"suite": suite}
                    | figures
                    | hardware
                    | _time(figures["cycles"], hardware, self.costs)
                    | {"error": " ".join(map(str, reasons)) or None}
                )

    def _hardware(self, entry: _Entry) -> tuple[Row, list[str]]:
        area, clocks, problems = dict.fromkeys(LABELS), {}, {}
        for seed, key in entry.placements.items():
            outcome = self._outcomes[key]
            found = {name: value for item in outcome.items for name, value in item.items()}
            if "fmax_mhz" in found:
                clocks[str(seed)] = round(found.pop("fmax_mhz"), 2)
            area |= found
            if outcome.error:
                problems[outcome.error] = None
        return area | {
            "fmax_mhz": round(median(clocks.values()), 2) if clocks else None,
            "fmax_min_mhz": min(clocks.values(), default=None),
            "fmax_max_mhz": max(clocks.values(), default=None),
            "fmax_by_seed": clocks,
        }, list(problems)


def group_of(row: Row) -> tuple[object, ...]:
    """Rows compete if they are of one operation on one board. Two files may share a label."""
    return row["board"], row.get("suite"), row["label"]


def _store(outcome: Outcome, folder: Path) -> None:
    (folder / _FILE).write_text(json.dumps(asdict(outcome)), encoding="utf-8", newline="\n")


def _on_a_chip(outcome: Outcome) -> Row:
    figures: Row = outcome.items[0] if outcome.items else dict.fromkeys(GateCount.KEYS)
    if not figures["delay_ns"]:
        return figures
    clocks = ("fmax_mhz", "fmax_min_mhz", "fmax_max_mhz")
    return figures | dict.fromkeys(clocks, round(1000 / figures["delay_ns"], 2))


def _time(cycles: int | None, hardware: Row, costs: Costs) -> Row:
    time = cycles / hardware["fmax_mhz"] if cycles and hardware["fmax_mhz"] else None
    figures = hardware | {"cycles": cycles, "microseconds": time}
    product = round(math.prod(costs.of(figures))) if costs.are_known(figures) else None
    return {"microseconds": time and round(time, 3), "area_time": product, "pareto": None}
