"""pqcore trace"""

import re
import sys
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import click

from pqcore.bench.report import Setting
from pqcore.cli import options
from pqcore.cli.display import errors, progress, show_json, show_table
from pqcore.cli.simulation import Simulation, simulation, stall_table
from pqcore.errors import PqcoreError
from pqcore.toolchain.outputs import check_distinct, check_output
from pqcore.trace import document, kanata, page, text
from pqcore.trace.recorder import CallFinder, Recorder, TooLongError, Window
from pqcore.trace.scene import scene

_DRAWING = "Drawing the trace"


def _window(context: click.Context, option: click.Parameter, given: str | None) -> Window:
    found = re.fullmatch(r"(\d{0,18})[:-](\d{0,18})", re.sub(r"[ ,_]", "", given or ":"))
    window = found and Window(int(found[1] or 0), int(found[2]) if found[2] else None)
    if not window or (window.last is not None and window.last < window.first):
        raise PqcoreError(f"--cycles takes FIRST:LAST, as in 1000:1999, not {given!r}.")
    return window


@click.command()
@simulation
@click.option("--function", metavar="NAME", help="Only its first call, with its callees.")
@click.option(
    "--cycles", "window", metavar="FIRST:LAST", callback=_window, help="Only what commits in these."
)
@click.option("--html", type=options.PATH, metavar="FILE", help="Write a page for a browser.")
@click.option("--kanata", "konata", type=options.PATH, metavar="FILE", help="Write a Kanata log.")
@options.as_json
def trace(
    program: Simulation,
    function: str | None,
    window: Window,
    html: Path | None,
    konata: Path | None,
    as_json: bool,
) -> int:
    """Run a program as `run` does, and draw the pipeline cycle by cycle.

    The diagram is printed unless it goes to a file. The program's own output goes to standard
    error.
    """
    if program.engine == "model":
        raise PqcoreError("the model has no pipeline to draw. Use an RTL engine for a trace.")
    if not function:
        window.check_size()
    check_output(html, re.escape(page.OPENING.encode()))
    check_output(konata, kanata.OPENING.encode() + rb"\r?\n")
    check_distinct(html, konata, *program.outputs)

    output = sys.stderr.buffer
    if function or window.last is None:
        window, output = _survey(program, function, window), BytesIO()
    recorder, run, failure = Recorder(window, with_surroundings=bool(html)), None, None
    try:
        run = program.run(recorder.follow, output=output)
    except PqcoreError as error:  # what led up to a trap is worth seeing
        failure = error
    with progress(_DRAWING):
        entries = document.entries(recorder.rows(), program.image, program.config)
    if entries:
        setting = Setting([program.config], program.engine, program.compiler)
        if html:
            _write_page(html, entries, recorder, program, setting, function)
        _show(entries, setting, html, konata, as_json)
    elif run:
        raise PqcoreError(
            f"no instruction commits in those cycles: the run reached cycle {run.cycles:,}. "
            "Give other --cycles."
        )
    if failure:
        raise failure
    return program.summarise(run) if run and run.exit_code is not None else 0


def _survey(program: Simulation, function: str | None, within: Window) -> Window:
    """A first run, at full speed, finds the function's cycles and refuses too many."""
    finder = CallFinder(program.image, function, within) if function else None
    try:
        program.run(finder.follow if finder else within.refuse_longer, output=sys.stderr.buffer)
    except PqcoreError as error:  # any other comes again in the second run, after its trace
        if isinstance(error, TooLongError) or (finder and not finder.found):
            raise
    return finder.window() if finder else within


def _write_page(
    path: Path,
    entries: Sequence[document.Entry],
    recorder: Recorder,
    program: Simulation,
    setting: Setting,
    function: str | None,
) -> None:
    with progress(_DRAWING):
        drawn = page.page(
            scene(entries, recorder.surroundings(), program.image, program.config),
            title=f"{Path(program.image.name).name} on {program.config.name}",
            setting=" ".join(setting.notes()),
            opens_at=function or "main",
        )
        path.write_bytes(drawn.encode(errors="replace"))


def _show(
    entries: Sequence[document.Entry],
    setting: Setting,
    html: Path | None,
    konata: Path | None,
    as_json: bool,
) -> None:
    spent, notes = document.spent_on(entries), " ".join(setting.notes())
    with progress(_DRAWING):
        if konata:
            konata.write_bytes("".join(f"{line}\n" for line in kanata.lines(entries)).encode())
        diagram = [] if html or konata or as_json else [*text.lines(entries), text.legend(entries)]
    for path in filter(None, (html, konata)):
        errors.print(f"Wrote {path}")
    if as_json:
        show_json(setting.document("trace", list(entries)) | {"spent_on": spent})
        return
    if diagram:
        click.echo("\n".join([*diagram, ""]))
    show_table(stall_table(spent))
    click.echo(f"\n{notes}")
