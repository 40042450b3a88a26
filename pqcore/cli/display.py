"""Results go to standard output; progress and summaries to standard error."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Table

from pqcore.toolchain.progress import log

# Users' text passes through both, so neither reads markup.
errors = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def show_table(table: Table) -> None:
    console = Console(
        markup=False, highlight=False, emoji=False, width=10_000
    )  # never cut a figure
    console.print(table)


def show_json(document: dict[str, Any]) -> None:
    click.echo(json.dumps(document, indent=2))


@contextmanager
def progress() -> Iterator[None]:
    """Shows each step that the library logs: with a spinner on a terminal, else as a line."""
    columns = (
        SpinnerColumn("line"),
        TextColumn("{task.description}", markup=False),
        TimeElapsedColumn(),
    )
    spinner = Progress(*columns, console=errors, transient=True, redirect_stdout=False)
    task = spinner.add_task("")

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if errors.is_terminal and record.levelno == logging.INFO:
                spinner.update(task, description=record.getMessage())
                spinner.start()
            else:
                errors.print(record.getMessage())

    handler = Handler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        if spinner.live.is_started:
            spinner.stop()
