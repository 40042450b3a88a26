"""Options that several commands share."""

import tomllib
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from pqcore.config import DEFAULT_PRESET, PRESETS, Config
from pqcore.errors import PqcoreError
from pqcore.sim.engines import ENGINES

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)

_CONFIG_HELP = f"A preset ({', '.join(PRESETS)}) or a TOML file."

compiler = click.option(
    "--cc",
    metavar="gcc|zig|PATH",
    help="Firmware compiler. Default: a RISC-V GCC on PATH, else zig.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead.")


def engine(default: str | None, shown: str | bool = True) -> Callable[[Command], Command]:
    choice = click.Choice(list(ENGINES), case_sensitive=False)
    return click.option(
        "--engine", type=choice, default=default, show_default=shown, help="Simulator."
    )


def config(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --config, --set and --extension. The command gets their result, as `config`."""

    @wraps(command)
    def resolved(base: str, settings: list[str], extensions: list[Path], **others: Any) -> Any:
        return command(config=_resolve(base, settings, extensions), **others)

    text = f"{_CONFIG_HELP} Default: {DEFAULT_PRESET}."
    option = click.option("--config", "base", metavar="C", default=DEFAULT_PRESET, help=text)
    return option(_changes(resolved))


def configs(command: Callable[..., Any]) -> Callable[..., Any]:
    """As `config`, but --config may be repeated; the command gets the function `configs`.

    It takes the presets that stand in for no --config. Of those, the baseline is never changed.
    """

    @wraps(command)
    def resolved(
        base: list[str], settings: list[str], extensions: list[Path], **others: Any
    ) -> Any:
        def chosen(presets: Sequence[str]) -> list[Config]:
            return [
                _resolve(each, settings, extensions)
                if base or each != "rv32im"
                else Config.preset(each)
                for each in base or presets
            ]

        return command(configs=chosen, **others)

    text = f"{_CONFIG_HELP} It may be repeated."
    return click.option("--config", "base", metavar="C", multiple=True, help=text)(
        _changes(resolved)
    )


def _changes(command: Command) -> Command:
    text = "Add the extension in this file."
    extension = click.option(
        "--extension", "extensions", type=PATH, metavar="FILE.py", multiple=True, help=text
    )
    setting = click.option(
        "--set", "settings", metavar="KEY=VALUE", multiple=True, help="Change one key."
    )
    return setting(extension(command))


def _resolve(base: str, settings: Sequence[str], extensions: Sequence[Path]) -> Config:
    is_file = base.lower() not in PRESETS and (
        base.lower().endswith(".toml") or Path(base).is_file()
    )
    resolved = Config.load(base) if is_file else Config.preset(base)
    knobs = {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise PqcoreError(f"--set takes KEY=VALUE, as in butterfly_latency=3, not {setting!r}.")
        table, _, knob = key.lower().partition(".")
        if table == "model" and knob:
            knobs[knob] = _value(text)
        else:
            resolved = resolved.with_settings(**{key.lower(): _value(text)})
    return resolved.with_settings(
        extensions=extensions, model=knobs
    )  # a knob may name an extension


def _value(text: str) -> object:
    """As in a config file, but a word needs no quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
