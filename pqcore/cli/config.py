"""pqcore config"""

import click

from pqcore.cli import options
from pqcore.cli.display import show_json


@click.command()
@options.config()
@options.as_json
def config(base: str | None, settings: tuple[str, ...], as_json: bool) -> None:
    """Print the resolved config, as a file that --config takes."""
    resolved = options.resolve_config(base, settings)
    added = [record.mnemonic for extension in resolved.added for record in extension.instructions]
    if as_json:
        ports = {"read_ports": resolved.read_ports, "write_ports": resolved.write_ports}
        show_json(resolved.settings() | ports | {"instructions": added})
        return
    click.echo(resolved.to_toml().encode())
    click.echo(f"# Register file: {resolved.read_ports}R{resolved.write_ports}W")
    for mnemonic in added:
        click.echo(f"# {mnemonic}, latency {resolved.latencies[mnemonic]}")
