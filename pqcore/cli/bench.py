"""pqcore bench"""

import click

from pqcore.bench.results import simulate
from pqcore.cli import options
from pqcore.cli.display import progress, show_json, show_table
from pqcore.config import Config
from pqcore.toolchain.compiler import find_compiler


@click.command()
@click.argument("suite", type=click.Choice(["ntt"], case_sensitive=False), default="ntt")
@options.configs
@options.engine("python")
@options.compiler
@options.as_json
def bench(
    suite: str,
    configs: list[Config],
    engine: str,
    cc: str | None,
    as_json: bool,
) -> None:
    """Run benchmark firmware, check its results and show its cycles.

    With no --config, it compares plain rv32im with pqvalue. Speed-ups are over the first config.
    """
    with progress():
        results = simulate(configs, engine=engine, compiler=find_compiler(cc))
    if as_json:
        show_json(results.as_json())
    else:
        show_table(results.as_table())
        click.echo("\n".join(["", *results.notes()]))
