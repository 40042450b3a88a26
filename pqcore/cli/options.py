"""Options that several commands share."""

import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from pqcore.config import DEFAULT_PRESET, PRESETS, Config
from pqcore.errors import PqcoreError
from pqcore.sim.engines import ENGINES

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)

compiler = click.option(
    "--cc",
    metavar="gcc|zig|PATH",
    help="Firmware compiler. Default: a RISC-V GCC on PATH, else zig.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead.")


def engine(default: str) -> Callable[[Command], Command]:
    choice = click.Choice(list(ENGINES), case_sensitive=False)
    return click.option(
        "--engine", type=choice, default=default, show_default=True, help="Simulator."
    )


def config(*, multiple: bool = False) -> Callable[[Command], Command]:
    """Adds --config and --set, for `resolve_config`."""
    text = f"A preset ({', '.join(PRESETS)}) or a TOML file. "
    text += "Repeat it to compare." if multiple else f"Default: {DEFAULT_PRESET}."

    def decorate(command: Command) -> Command:
        command = click.option(
            "--set", "settings", metavar="KEY=VALUE", multiple=True, help="Change one key."
        )(command)
        return click.option("--config", "base", metavar="C", multiple=multiple, help=text)(command)

    return decorate


def resolve_config(base: str | None, settings: Sequence[str]) -> Config:
    base = DEFAULT_PRESET if base is None else base
    is_file = base.lower() not in PRESETS and (
        base.lower().endswith(".toml") or Path(base).is_file()
    )
    resolved = Config.load(base) if is_file else Config.preset(base)
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise PqcoreError(f"--set takes KEY=VALUE, as in butterfly_latency=3, not {setting!r}.")
        resolved = resolved.with_settings(**{key.lower(): _value(text)})
    return resolved


def _value(text: str) -> object:
    """As in a config file, but a word needs no quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def check_replaceable(path: Path | None, *openings: bytes) -> None:
    """An output may replace only an earlier output of its kind, which starts with one of these."""
    if path and path.is_file():
        with path.open("rb") as file:
            start = file.read(max(map(len, openings)))
        if start and not start.startswith(openings):
            raise PqcoreError(
                f"{path} exists and is another kind of file. Choose another name, or delete it."
            )
