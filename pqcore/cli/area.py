"""pqcore area"""

from collections.abc import Callable, Sequence
from pathlib import Path

import click

from pqcore.area.cells import Library
from pqcore.area.generic import generic_library
from pqcore.area.library import load_library
from pqcore.area.measure import measure
from pqcore.area.report import CSV_OPENING, Report
from pqcore.bench.report import notes_of_changes
from pqcore.cli import options
from pqcore.cli.display import progress, show_json, show_table
from pqcore.config import DEFAULT_PRESET, Config, check_distinct_names
from pqcore.toolchain.outputs import check_output

liberty_option = click.option(
    "--liberty",
    type=options.PATH,
    metavar="FILE",
    help="Map to this cell library, which gives square micrometres and a delay.",
)


def library_in(file: Path | None) -> Library:
    with progress("Reading the cell library"):
        return load_library(file) if file else generic_library()


@click.command()
@options.configs
@liberty_option
@click.option("--csv", type=options.PATH, metavar="FILE", help="Also write CSV.")
@options.as_json
def area(
    configs: Callable[[Sequence[str]], list[Config]],
    liberty: Path | None,
    csv: Path | None,
    as_json: bool,
) -> None:
    """Count a core's gate equivalents, by pipeline part and by unit."""
    check_output(csv, CSV_OPENING.encode())
    with progress("Checking the config"):
        chosen = list(dict.fromkeys(configs([DEFAULT_PRESET])))
    check_distinct_names(chosen)
    for config in chosen:
        config.require_rtl()
    library = library_in(liberty)
    with progress("Generating the hardware"):
        report = Report([(config, measure(config, library)) for config in chosen], library)

    if csv:
        report.save_csv(csv)
    if as_json:
        show_json(report.document())
        return
    for table in report.tables():
        show_table(table)
        click.echo()
    changes = (note for config in chosen for note in notes_of_changes(config))
    click.echo("\n".join([*report.notes(), *changes]))
