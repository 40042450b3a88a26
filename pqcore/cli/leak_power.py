"""pqcore leak --power"""

import math
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from pqcore.bench.report import Setting
from pqcore.cli.display import errors, show_json, show_table
from pqcore.cli.simulation import Simulation
from pqcore.errors import PqcoreError
from pqcore.leak.power import report
from pqcore.leak.power.experiment import Experiment, TimingLeak
from pqcore.leak.power.sampler import Sampler
from pqcore.leak.power.saving import check_folder
from pqcore.toolchain.plots import check_plot

LEAST_TRACES, MOST_TRACES = 100, 100_000_000


def check_power(
    program: Simulation, traces: int, seed: int, plot: Path, folder: Path | None, *, as_json: bool
) -> int:
    if not LEAST_TRACES <= traces <= MOST_TRACES:
        raise PqcoreError(
            f"{traces:,} traces are too {'few for a t-test' if traces < LEAST_TRACES else 'many'}. "
            f"Give --traces a number from {LEAST_TRACES} to {MOST_TRACES:,}."
        )
    if program.engine != "compiled" or program.outputs:
        raise PqcoreError(
            "--power samples inside the compiled engine, and runs the program many times. Leave "
            "out --engine, --vcd and --log."
        )
    check_plot(plot, report.MAKER)
    if folder:
        check_folder(folder)

    experiment = Experiment(traces, seed, folder)
    setting = Setting([program.config], program.engine, program.compiler)
    program.run_on(Sampler(program.config, experiment.perform))
    try:
        program.run(None, output=sys.stderr.buffer)
    except TimingLeak as leak:
        if as_json:
            row = {"kind": "timing", "region_cycles": [leak.first, leak.other or None]}
            show_json(setting.document("power", [row]))
        click.echo(report.timing_leak(leak), err=as_json)
        return 1

    report.save_plot(plot, experiment, f"{Path(program.image.name).name} on {program.config.name}")
    errors.print(
        f"Wrote the plot to {plot}" + (f", and the traces to {folder}." if folder else ".")
    )
    if as_json:
        show_json(_document(experiment, setting))
    else:
        if experiment.leaks:
            show_table(report.leak_table(experiment))
            click.echo()
        click.echo("\n".join([*report.summary(experiment), *setting.notes()]))
    return 1 if experiment.leaks else 0


def _document(experiment: Experiment, setting: Setting) -> dict[str, Any]:
    def finite(t: float) -> float | None:
        """JSON has no infinity."""
        return round(t, 3) if math.isfinite(t) else None

    rows = [
        {"kind": "power", **asdict(each), "t": finite(each.t), "t_again": finite(each.t_again)}
        for each in experiment.leaks
    ]
    return setting.document("power", rows) | {
        "traces": experiment.traces,
        "seed": experiment.seed,
        "region_cycles": experiment.length,
        "threshold": round(experiment.threshold, 3),
        "unconfirmed": experiment.unconfirmed,
        "t": [finite(each) for each in experiment.t.tolist()],
    }
