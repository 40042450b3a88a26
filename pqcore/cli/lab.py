"""pqcore lab"""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from pqcore.bench.report import empty_table
from pqcore.cli import options
from pqcore.cli.display import errors, progress, show_json, show_table
from pqcore.errors import PqcoreError
from pqcore.labs import catalogue, report, students
from pqcore.labs.handout import hand_out
from pqcore.labs.marking import mark
from pqcore.labs.sheet import Sheet
from pqcore.toolchain.isolated import in_parallel
from pqcore.toolchain.progress import log


@click.group()
def lab() -> None:
    """Hand out the six labs or your own, and mark them."""


@lab.command("list")
@options.as_json
def list_(as_json: bool) -> None:
    """Show the labs."""
    rows = [
        {"number": n, "name": each.name, "title": each.title, "files": each.checks.handed_in}
        for n, each in catalogue.shipped().items()
    ]
    if as_json:
        show_json({"format": report.FORMAT, "rows": rows})
        return
    table = empty_table("lab")
    for heading in ("name", "title", "hand in"):
        table.add_column(heading)
    for row in rows:
        table.add_row(str(row["number"]), row["name"], row["title"], ", ".join(row["files"]))
    show_table(table)


@lab.command()
@click.argument("name")
@click.argument("folder", metavar="DIR", type=options.PATH)
def new(name: str, folder: Path) -> None:
    """Copy a lab's handout and starter files into DIR. It never overwrites your work.

    NAME is a lab's name or number, or the folder of a lab of your own.
    """
    chosen = catalogue.find(name)
    _warn_of_unused_checks(Path(name), [chosen])
    left_out = hand_out(chosen, folder)
    handout = folder / catalogue.HANDOUT
    start = f" Start with {handout}." if handout.is_file() else ""
    errors.print(f"Copied the {chosen.name} lab.{start}")
    if not chosen.is_shipped:
        errors.print(f'Check the work with: pqcore lab check "{folder}" --lab "{chosen.folder}"')
        if left_out:
            errors.print(f"These subfolders were not copied: {', '.join(left_out)}.")


@lab.command()
@click.argument("paths", metavar="DIR|ZIP...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--lab", "name", metavar="NAME|DIR", help="Default: the lab whose files a student has."
)
@click.option("--checks", type=options.PATH, metavar="FILE.py", help="Use these checks instead.")
@click.option("--seed", type=int, metavar="N", help="Of the inputs. Default: the CSV's, or new.")
@click.option("--id", "id_", metavar="ID", help="Mark one folder as this student's work.")
@click.option("--csv", type=options.PATH, metavar="FILE", help="Add the marks to this sheet.")
@options.jobs
@options.as_json
def check(
    paths: Sequence[Path],
    name: str | None,
    checks: Path | None,
    seed: int | None,
    id_: str | None,
    csv: Path | None,
    workers: int | None,
    as_json: bool,
) -> int:
    """Mark each student's work. The exit status is 0 if all pass, else 1.

    Name students' folders or zips, a zip from Moodle or Canvas, or a folder of GitHub Classroom
    clones. It runs the code in them, with your rights.
    """
    if not any(map(Path.exists, paths)):
        raise PqcoreError(f"{paths[0]} is not a folder or a zip. Make one with `pqcore lab new`.")
    shipped = list(catalogue.shipped().values())  # now, before there are threads
    chosen = catalogue.find(name) if name else None
    chosen = catalogue.with_checks(checks, chosen) if checks else chosen
    labs = [chosen] if chosen else shipped
    if not checks:  # a folder that is marked gets a note of its own
        for folder in {Path(), Path(name or ".")} - set(paths):
            _warn_of_unused_checks(folder, labs)
    earlier_seed = Sheet(csv).seed if csv else None
    seed = next(x for x in (seed, earlier_seed, secrets.randbelow(1_000_000)) if x is not None)

    handed_in = [file for each in labs for file in each.checks.handed_in]
    work = students.submissions(paths, handed_in, errors.print)
    if id_:
        if len(work) != 1:
            raise PqcoreError(
                f"--id is for one student, and here are {len(work)}. Name one folder."
            )
        work = [replace(work[0], student=replace(work[0].student, id=id_.strip()))]
    done = {}
    with progress():
        log.info("Checking with --seed %d. The first use builds simulators, and is slow", seed)
        for each, marked in in_parallel(partial(mark, lab=chosen, seed=seed), work, workers):
            done[each] = marked
            log.info("%d of %d checked", len(done), len(work))
    submissions, changes = [done[each] for each in work], []
    try:
        if csv:  # first, so that no trouble with the output can lose the marks
            sheet = Sheet(csv)  # again, since it may have been edited meanwhile
            changes = sheet.take(submissions, seed)
            sheet.save()
    finally:
        if as_json:
            show_json(report.document(submissions, seed))
        else:
            click.echo("\n\n".join("\n".join(report.lines(each)) for each in submissions))
    errors.print("\n".join([*report.closing(submissions, seed), *changes]))
    return int(not all(each.passed for each in submissions))


def _warn_of_unused_checks(folder: Path, labs: Sequence[catalogue.Lab]) -> None:
    path = folder / catalogue.CHECKS
    if path.is_file() and not any(each.has_checks(path.read_bytes()) for each in labs):
        errors.print(
            f"{path} differs from the lab's checks, and is not used. To use it, give "
            f'"{folder.absolute()}" as the lab.'
        )
