"""pqcore leak"""

import sys
from dataclasses import asdict

import click

from pqcore.bench.report import Setting
from pqcore.cli import options
from pqcore.cli.display import errors, progress, show_json
from pqcore.cli.simulation import Simulation, simulation
from pqcore.errors import PqcoreError
from pqcore.leak.report import leak_report
from pqcore.leak.tracker import Tracker
from pqcore.sim.run import Run


@click.command()
@simulation
@options.as_json
def leak(program: Simulation, as_json: bool) -> int:
    """Check that a program's time does not depend on the bytes that it marks as secret.

    The exit status is 0 for no leak, and 1 for a leak. The program's own output goes to standard
    error.
    """
    return _check_time(program, as_json)


def _check_time(program: Simulation, as_json: bool) -> int:
    trackers: list[Tracker] = []

    def prepare(run: Run) -> None:
        trackers.append(Tracker(run, while_building=progress))
        run.on_batch = trackers[0].follow

    run = program.run(prepare, output=sys.stderr.buffer)
    (tracker,) = trackers
    findings = tracker.findings
    if not findings.has_marks:
        raise PqcoreError(
            f"{run.image.name} marked no secret, so there is nothing to check. Include <pqcore.h>, "
            "and put PQ_SECRET(pointer, bytes) after the secret is made and before it is used."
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
    else:
        click.echo(leak_report(leaks))
    return 1 if leaks else 0
