"""pqcore sweep"""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from pqcore.area.cells import Library
from pqcore.area.report import unit_of_area
from pqcore.bench.report import Setting
from pqcore.cli import options
from pqcore.cli.area import liberty_option, library_in
from pqcore.cli.display import errors, progress, show_json, show_table
from pqcore.config import DEFAULT_PRESET, Config
from pqcore.errors import PqcoreError
from pqcore.fpga.board import load_board
from pqcore.sweep import jobs, plot, space, suites, tables
from pqcore.sweep.cluster import on_cluster
from pqcore.sweep.costs import Row
from pqcore.sweep.plan import Plan
from pqcore.toolchain import yowasp
from pqcore.toolchain.flags import Flags
from pqcore.toolchain.isolated import in_parallel
from pqcore.toolchain.outputs import check_distinct, check_output


@click.command()
@click.option("--config", "bases", metavar="C", multiple=True, help=options.CONFIGS_HELP)
@click.option("--set", "settings", metavar="KEY=A,B,...", multiple=True, help="Try each value.")
@options.extension
@click.option(
    "--suite",
    "names",
    metavar="S",
    multiple=True,
    help=f"{', '.join(suites.PARTS)}, or a FILE.c that uses PQ_BENCH. Repeatable. Default: ntt.",
)
@click.option("--only", multiple=True, metavar="PART", help="Such as mldsa_ntt or 768. Repeatable.")
@click.option("--messages", type=click.IntRange(1, 10_000), metavar="N", help="How many to sign.")
@click.option(
    "--max-cycles", type=click.IntRange(min=1), metavar="N", help="The limit for a FILE.c."
)
@click.option("--board", "board_names", multiple=True, metavar="B", help="Adds area and Fmax.")
@click.option(
    "--seeds",
    type=click.IntRange(0, space.MAX_SEEDS),
    metavar="N",
    help="Place and route with seeds 1 to N; 0 gives only the area. Default: 1.",
)
@click.option(
    "--area",
    type=click.Choice(["luts", "gates"], case_sensitive=False),
    help="Weigh points by a board's LUTs, or by gate equivalents. Default: luts.",
)
@liberty_option
@options.engine("compiled")
@options.compiler
@options.jobs
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--csv", type=options.PATH, metavar="FILE", help="Also write CSV.")
@click.option("--latex", type=options.PATH, metavar="FILE", help="Also write a LaTeX table.")
@click.option("--plot", "image", type=options.PATH, metavar="FILE", help="A .png, .svg or .pdf.")
@options.as_json
def sweep(
    bases: Sequence[str],
    settings: Sequence[str],
    extensions: Sequence[Path],
    names: Sequence[str],
    only: Sequence[str],
    messages: int | None,
    max_cycles: int | None,
    board_names: Sequence[str],
    seeds: int | None,
    area: str | None,
    liberty: Path | None,
    engine: str,
    cc: str | None,
    flags: Flags,
    workers: int | None,
    scheduler: str | None,
    csv: Path | None,
    latex: Path | None,
    image: Path | None,
    as_json: bool,
) -> None:
    """Measure every combination of configs, values, benchmarks, boards and seeds.

    Finished points are cached, so the same command resumes an interrupted sweep.
    """
    if liberty and (board_names or area == "luts"):
        raise PqcoreError("--liberty gives a chip's area and clock. Leave out --board and --area.")
    in_gates = area == "gates" or liberty is not None
    if not board_names and (seeds or area == "luts"):
        raise PqcoreError("--seeds and --area luts need an FPGA. Add --board ulx3s.")
    if image and not board_names and not in_gates:
        raise PqcoreError("--plot needs each point's area. Add --board ulx3s, or --area gates.")
    if image and seeds == 0 and not in_gates:
        raise PqcoreError("--plot needs each point's Fmax. Give --seeds 1 or more.")
    if scheduler and workers:
        raise PqcoreError("--jobs counts local processes. Leave it out with --scheduler.")
    check_output(csv, tables.CSV_OPENING.encode())
    check_output(latex, re.escape(tables.LATEX_OPENING.encode()) + rb"\r?\n")
    if image:
        plot.check_plot(image)
    check_distinct(csv, latex, image)
    benchmarks = suites.benchmarks(names or ["ntt"], only, messages, max_cycles, flags)
    boards = list(map(load_board, dict.fromkeys(board_names)))
    configs = [
        options.resolve(each, (), extensions) for each in dict.fromkeys(bases or [DEFAULT_PRESET])
    ]
    library = library_in(liberty) if in_gates else None
    check = Config.require_rtl if engine != "model" else lambda config: None

    with progress("Planning the sweep"):
        points = space.points(configs, _axes(settings), boards=len(boards), check=check)
        seeds = 1 if seeds is None else seeds
        plan = Plan(
            points,
            benchmarks,
            boards,
            seeds=seeds,
            engine=engine,
            cc=cc,
            flags=flags,
            library=library,
        )
        locally = partial(in_parallel, jobs.perform, workers=workers)
        plan.run(partial(on_cluster, scheduler) if scheduler else locally)
    for warning in plan.warnings():
        errors.print(warning)

    setting = Setting([each.config for each in points if each.config], engine, plan.compiler)
    rows = [row | {"source": setting.source} for row in plan.rows()]
    notes = _notes(rows, Setting(configs, engine, plan.compiler), settings)
    notes += _gate_notes(library) if library else []
    if csv:
        tables.save_csv(csv, rows)
    if latex:
        latex.write_bytes(tables.latex(rows, notes, plan.costs).encode(errors="replace"))
    can_plot = any(map(plan.costs.are_known, rows))
    if image and can_plot:
        with progress("Plotting"):
            plot.save_plot(image, rows, setting.source, plan.costs)
    if as_json:
        document = setting.document("sweep", rows)
        tools = yowasp.TOOLS if boards else ["yosys"] if library else []
        document["tools"] |= {x: yowasp.package_version(x) for x in tools}
        show_json(document)
    else:
        show_table(tables.table(rows, plan.costs))
        click.echo("\n".join(["", *tables.footnotes(rows), *notes]))
    if not any(row["cycles"] or row["luts"] or row[plan.costs.area] for row in rows):
        raise PqcoreError(f"no point could be measured. The first failed so: {rows[0]['error']}")
    if image and not can_plot:
        raise PqcoreError(f"no point has both a time and an area, so {image} was not written.")


def _axes(settings: Sequence[str]) -> dict[str, list[object]]:
    axes: dict[str, list[object]] = {}
    for key, text in map(options.split_setting, settings):
        values = options.value_of(f"[{text}]")
        if not isinstance(values, list):  # words with no quotes
            values = [options.value_of(part.strip()) for part in text.split(",") if part.strip()]
        if not values:
            raise PqcoreError(f"--set {key} has no value. Give some, as in butterfly_latency=3,5.")
        known = axes.setdefault(key, [])
        known += [each for n, each in enumerate(values) if each not in known + values[:n]]
    return axes


def _notes(rows: Sequence[Row], setting: Setting, settings: Sequence[str]) -> list[str]:
    notes = setting.notes()
    if fixed := [f"{key} = {x[0]}" for key, x in _axes(settings).items() if len(x) == 1]:
        notes.append(f"Every point has {', '.join(fixed)}.")
    if any("." in key and not key.startswith("model.") for key in _axes(settings)):
        notes.append("An extension's option applies only to the points that have that extension.")
    if lists := [key for key in space.LISTS if key in rows[0]["values"]]:
        notes.append(f"Each value of {' and '.join(lists)} adds to what the config has.")
    if any(row["toggles"] for row in rows):
        notes.append(
            "Toggles are the register bits that change: a proxy for energy, not a measure."
        )
    if any(row["fmax_by_seed"] for row in rows):
        notes.append("LUTs, DSPs, RAMs and MHz are from place and route of the whole SoC.")
        notes.append("MHz is the median Fmax of the seeds, and us are at that clock.")
    elif any(row["luts"] for row in rows):
        notes.append("LUTs, DSPs and RAMs are those of the whole SoC, packed but not placed.")
    return notes


def _gate_notes(library: Library) -> list[str]:
    notes = [
        "GE are gate equivalents, from synthesis of the core alone. They leave out the units' "
        "memories.",
        unit_of_area(library),
    ]
    if library.is_real:
        notes.append("MHz is from the delay of that netlist, and us are at that clock.")
    return notes
