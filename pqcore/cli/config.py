"""pqcore config"""

import click

from pqcore.cli import options
from pqcore.cli.display import show_json
from pqcore.config import Config


@click.command("config")
@options.config
@options.as_json
def config_(config: Config, as_json: bool) -> None:
    """Print the resolved config, as a file that --config takes."""
    added = [record.mnemonic for extension in config.added for record in extension.instructions]
    if as_json:
        ports = {"read_ports": config.read_ports, "write_ports": config.write_ports}
        show_json(config.settings() | ports | {"instructions": added})
        return
    click.echo(config.to_toml().encode())
    click.echo(f"# Register file: {config.read_ports}R{config.write_ports}W")
    for mnemonic in added:
        click.echo(f"# {mnemonic}, latency {config.latencies[mnemonic]}")
