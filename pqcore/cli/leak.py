"""pqcore leak"""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from pqcore.bench.report import Setting
from pqcore.cli import options
from pqcore.cli.display import errors, progress, show_json
from pqcore.cli.simulation import Simulation, simulation
from pqcore.errors import PqcoreError
from pqcore.leak.report import leak_report
from pqcore.leak.tracker import Tracker
from pqcore.sim.run import Run

_TRACES = 10_000


@click.command()
@simulation
@click.option("--power", is_flag=True, help="Run a t-test on simulated power traces instead.")
@click.option(
    "--traces", default=_TRACES, metavar="N", help=f"In each of two sets. Default: {_TRACES:,}."
)
@click.option("--seed", default=1, metavar="N", help="Of the random secrets and masks. Default: 1.")
@click.option(
    "--plot", type=options.PATH, metavar="FILE", default="tvla.png", help="Default: tvla.png."
)
@click.option("--save", type=options.PATH, metavar="DIR", help="Write the traces here, for NumPy.")
@options.as_json
def leak(
    program: Simulation,
    power: bool,
    traces: int,
    seed: int,
    plot: Path,
    save: Path | None,
    as_json: bool,
) -> int:
    """Check that a program's time does not depend on the bytes that it marks with PQ_SECRET.

    The exit status is 0 for no leak, and 1 for a leak. A program that fails does not pass, so its
    main must return 0. Its own output goes to standard error.
    """
    if power:
        # Importing SciPy takes a second, which no other command should pay.
        from pqcore.cli.leak_power import check_power

        return check_power(program, traces, seed, plot, save, as_json=as_json)
    if given := [each for each in ("traces", "seed", "plot", "save") if options.was_given(each)]:
        raise PqcoreError(f"--{given[0]} is for the power test. Add --power, or leave it out.")
    return _check_time(program, as_json)


def _check_time(program: Simulation, as_json: bool) -> int:
    tracker = Tracker(while_building=progress)
    run = program.run(tracker.attach, output=sys.stderr.buffer)
    findings = tracker.findings
    if not findings.has_marks and run.exit_code:
        raise _failed(run, "before it had marked a secret")
    if not findings.has_marks:
        raise PqcoreError(
            f"{run.image.name} marked no secret, so there is nothing to check. Include <pqcore.h>, "
            "and put PQ_SECRET(pointer, bytes) after the secret is made and before it is used."
        )
    if folded := findings.names_of(tracker.marks_on_constants & ~tracker.marks_read):
        raise PqcoreError(
            f"the secret that is marked in {folded[0]} is const and is never read, so the compiler "
            "has used its value in advance. Leave out the const."
        )
    program.summarise(run)
    for mark in findings.names_of(~tracker.marks_read):
        errors.print(f"The secret that was marked in {mark} was never read.")
    for mark in findings.names_of(tracker.marks_on_constants):
        errors.print(f"The secret that was marked in {mark} is const, so a compiler knows it.")

    leaks = findings.leaks()
    if as_json:
        setting = Setting([program.config], program.engine, program.compiler)
        totals = {"cycles": run.cycles, "exit_code": run.exit_code}
        show_json(setting.document("leak", [asdict(each) for each in leaks]) | totals)
    elif leaks or not run.exit_code:
        click.echo(leak_report(leaks))
        if run.exit_code:
            click.echo(
                f"The program exited with {run.exit_code}. Only the code that ran is checked."
            )
    if run.exit_code and not leaks:
        raise _failed(run, "and so cannot pass")
    return 1 if leaks else 0


def _failed(run: Run, when: str) -> PqcoreError:
    return PqcoreError(
        f"{run.image.name} exited with {run.exit_code} {when}. Only the code that runs is "
        "checked, so mend the failure, or make main return 0."
    )
