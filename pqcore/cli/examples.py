"""pqcore examples"""

from pathlib import Path

import click

from pqcore import resources
from pqcore.cli import options
from pqcore.cli.display import errors
from pqcore.errors import PqcoreError

DEMOS = ("key_exchange.c", "sign_and_verify.c", "demo.h")


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
def examples(folder: Path) -> None:
    """Copy the runnable examples into DIR. It never overwrites your changes."""
    shipped = [path for path in sorted(resources.EXAMPLES.iterdir()) if path.is_file()]
    shipped += [resources.FIRMWARE / "apps" / name for name in DEMOS]
    files = {folder / path.name: path.read_bytes() for path in shipped}
    changed = [
        path.name for path, text in files.items() if path.exists() and path.read_bytes() != text
    ]
    if changed:
        raise PqcoreError(
            f"{folder} already has a different {', '.join(changed)}. Nothing was copied; "
            "choose another folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        path.write_bytes(text)
    errors.print(f"Copied {len(files)} files to {folder}. Its README.md says how to run them.")
