"""pqcore verify"""

import os
import shlex
import subprocess
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from pqcore.bench.report import empty_table
from pqcore.cli import options
from pqcore.cli.display import errors, progress, show_json, show_table
from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.memory_map import format_size
from pqcore.sim.compiled_engine import CompiledEngine
from pqcore.sim.contracts import check_outside
from pqcore.sim.python_engine import PythonEngine
from pqcore.soc.memories import Memories, memories_for
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.versions import tool_versions
from pqcore.verify import program
from pqcore.verify.campaign import Campaign
from pqcore.verify.coverage import Coverage

FORMAT = 1
_ENGINES = {"compiled": CompiledEngine, "python": PythonEngine}
_DEFAULT_INSTRUCTIONS = {"compiled": 100_000, "python": 20_000}


@click.command()
@options.config
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=1,
    metavar="N",
    help="Of the first program. Default: 1.",
)
@click.option(
    "--instructions",
    type=click.IntRange(min=1),
    metavar="N",
    help="Run at least N. Default: {compiled:,}, or {python:,} on the python engine.".format_map(
        _DEFAULT_INSTRUCTIONS
    ),
)
@click.option(
    "--engine",
    type=click.Choice(list(_DEFAULT_INSTRUCTIONS), case_sensitive=False),
    default="compiled",
    show_default=True,
    help="Simulator of the RTL.",
)
@click.option(
    "--out", type=options.PATH, default=".", metavar="DIR", help="Where to leave a failing program."
)
@click.option("--replay", type=options.PATH, metavar="FILE", help="Run only that program again.")
@click.option(
    "--wishbone",
    is_flag=True,
    help="Check the core that `generate` makes, behind random wait states and errors. "
    "The next two options imply this.",
)
@options.icache
@options.tcm
@options.as_json
def verify(
    config: Config,
    seed: int,
    instructions: int | None,
    engine: str,
    out: Path,
    replay: Path | None,
    wishbone: bool,
    icache: str | None,
    tcm: str,
    as_json: bool,
) -> int:
    """Run random programs on the RTL, and check every instruction against the model.

    It also tests your extensions' providers against their contracts.
    A mismatch leaves a small program that shows it, and the exit status is 1.
    """
    is_generated = wishbone or options.was_given("icache", "tcm")
    memories = _memories(config, icache, tcm) if is_generated else None
    campaign = Campaign(_ENGINES[engine](config, memories))
    with progress(f"Verifying {config.name}"):
        primitives = 0 if replay else check_outside(config, find_compiler(None))
        if replay:
            failure = campaign.replay(program.load(replay))
        else:
            failure = campaign.run(
                seed=seed, instructions=instructions or _DEFAULT_INSTRUCTIONS[engine]
            )

    found: dict[str, Any] | None = None
    if failure:
        origin = replay or f"seed {failure.seed}"
        errors.print(f"mismatch ({config.name}, {origin}) at {failure.mismatch}")
        path = replay or program.save(failure.program, config, out, f"mismatch-{failure.seed}")
        command = _replay_command(path, engine, memories)
        size = len(failure.program.words)
        errors.print(f"{path} shows it in {size} instructions. Run it again with:\n  {command}")
        found = {
            "seed": failure.seed,
            **asdict(failure.mismatch),
            "file": str(path),
            "command": command,
        }

    coverage = campaign.coverage
    if as_json:
        show_json(
            {
                "format": FORMAT,
                "rows": [{"name": kind, "by_distance": n} for kind, n in coverage.hazards.items()],
                "traps": coverage.traps,
                "pairs": coverage.pairs,
                "never_retired": coverage.never_retired,
                "seed": None if replay else seed,
                "programs": campaign.programs,
                "instructions": campaign.instructions,
                "timed_instructions": campaign.timed_instructions,
                "primitives": primitives,
                "mismatch": found,
                "config": config.settings(),
                "engine": engine,
                "wishbone": memories and _sizes(memories),
                "tools": tool_versions(),
            }
        )
    if failure:
        return 1
    if not as_json and not replay:
        _show_coverage(coverage)
    if primitives:
        errors.print(f"ok: {primitives} of your primitives tested against their contracts")
    how = f"{campaign.timed_instructions:,} of them to the cycle"
    errors.print(
        f"ok: {campaign.instructions:,} instructions agree with the model, "
        f"{f'behind Wishbone with {memories}' if memories else how} "
        f"({config.name}, {engine} engine)"
    )
    return 0


def _memories(config: Config, icache: str | None, tcm: str) -> Memories:
    """Local memory lies where the programs do. It is filled through its port."""
    memories = memories_for(config, icache=icache, tcm=tcm)
    if memories.tcm and memories.tcm.size > config.code.size:
        raise PqcoreError(
            f"the programs of {config.name} have {format_size(config.code.size)} for code, so "
            "local memory can be no larger here. Lower --tcm."
        )
    return replace(memories, tcm_port=memories.tcm is not None)


def _sizes(memories: Memories) -> dict[str, int]:
    return {"icache": memories.icache, "tcm": memories.tcm.size if memories.tcm else 0}


def _show_coverage(coverage: Coverage) -> None:
    table = empty_table("hazard, by distance")
    for distance in coverage.distances:
        table.add_column(str(distance), justify="right")
    for kind, counts in coverage.hazards.items():
        table.add_row(kind, *(f"{count:,}" for count in counts))
    show_table(table)
    click.echo("\nTraps: " + ", ".join(f"{name} {n:,}" for name, n in coverage.traps.items()))
    if coverage.pairs:
        click.echo("Pairs: " + ", ".join(f"{name} {n:,}" for name, n in coverage.pairs.items()))
    if coverage.never_retired:
        click.echo(f"Never ran without a trap, so not checked: {', '.join(coverage.never_retired)}")


def _replay_command(path: Path, engine: str, memories: Memories | None) -> str:
    given = click.get_current_context().params
    words = ["pqcore", "verify", "--config", given["base"]]
    for flag, name in (("--set", "settings"), ("--extension", "extensions")):
        words += [word for value in given[name] for word in (flag, str(value))]
    for name, size in _sizes(memories).items() if memories else ():
        words += [f"--{name}", format_size(size)]
    words += ["--engine", engine, "--replay", str(path)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
