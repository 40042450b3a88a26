"""Options that several commands share."""

import tomllib
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from pqcore.config import DEFAULT_PRESET, PRESETS, Config, lacks_option, with_keys
from pqcore.errors import PqcoreError
from pqcore.fpga.port import TIMEOUT
from pqcore.memory_map import format_size
from pqcore.sim.engines import ENGINES
from pqcore.soc.memories import DEFAULT_ICACHE
from pqcore.soc.serial import BAUD
from pqcore.toolchain.flags import Flags
from pqcore.toolchain.heartbeat import heartbeat

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)

_CONFIG_HELP = f"A preset ({', '.join(PRESETS)}) or a TOML file."
CONFIGS_HELP = f"{_CONFIG_HELP} It may be repeated."

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead.")
extension = click.option(
    "--extension",
    "extensions",
    type=PATH,
    metavar="FILE.py|DIR",
    multiple=True,
    help="Add the extension in this file or folder.",
)
jobs = click.option(
    "--jobs",
    "workers",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Processes at once. Default: one for each processor.",
)


class _Address(click.ParamType):
    name = "address"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            return int(str(value), 0)
        except ValueError:
            flag = param.opts[0] if param else "an address"
            raise PqcoreError(f"{flag} takes a number, as in 0x20000000, not {value!r}.") from None


ADDRESS = _Address()
folder = click.option("--out", required=True, type=PATH, metavar="DIR", help="Where to write.")
icache = click.option(
    "--icache",
    metavar="SIZE",
    help="Of the instruction cache, or 0 for none. Default: {}, or {} with paired issue.".format(
        *map(format_size, DEFAULT_ICACHE.values())
    ),
)
tcm = click.option(
    "--tcm", metavar="SIZE", default="0", help="Add this much local memory, for code and data."
)


_COMPILER_OPTIONS = (
    click.option(
        "--cc",
        metavar="gcc|zig|PATH",
        help="Firmware compiler. Default: a RISC-V GCC on PATH, else zig.",
    ),
    click.option("-I", "folders", metavar="DIR", multiple=True, help="Look for headers here too."),
    click.option("-D", "macros", metavar="NAME[=VALUE]", multiple=True, help="Define a macro."),
    click.option(
        "-O", "level", type=click.Choice([*"0123sgz"]), help="Optimise your sources so. Default: 2."
    ),
    click.option(
        "--cflag", "more", metavar="FLAG", multiple=True, help="Any other, as in --cflag=-Wall."
    ),
)


def compiler(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --cc and the flags for a user's sources. The command gets `cc` and `flags`."""

    @wraps(command)
    def resolved(
        folders: list[str], macros: list[str], level: str | None, more: list[str], **others: Any
    ) -> Any:
        words = [*(f"-I{each}" for each in folders), *(f"-D{each}" for each in macros)]
        words += [f"-O{level}"] if level else []
        return command(flags=Flags.parse([*words, *more]), **others)

    for option in reversed(_COMPILER_OPTIONS):
        resolved = option(resolved)
    return resolved


def engine(default: str | None, shown: str | bool = True) -> Callable[[Command], Command]:
    choice = click.Choice(list(ENGINES), case_sensitive=False)
    return click.option(
        "--engine", type=choice, default=default, show_default=shown, help="Simulator."
    )


def config(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --config, --set and --extension. The command gets their result, as `config`."""

    @wraps(command)
    def resolved(base: str, settings: list[str], extensions: list[Path], **others: Any) -> Any:
        with heartbeat("Checking the config"):  # which runs each outside extension's file
            chosen = resolve(base, settings, extensions)
        return command(config=chosen, **others)

    text = f"{_CONFIG_HELP} Default: {DEFAULT_PRESET}."
    option = click.option("--config", "base", metavar="C", default=DEFAULT_PRESET, help=text)
    return option(_changes(resolved))


def configs(command: Callable[..., Any]) -> Callable[..., Any]:
    """As `config`, but --config may be repeated; the command gets the function `configs`.

    It takes the presets that stand in for no --config. Of those, the baseline is never changed.
    An extension's option applies to the configs that have that extension.
    """

    @wraps(command)
    def resolved(
        base: list[str], settings: list[str], extensions: list[Path], **others: Any
    ) -> Any:
        def chosen(presets: Sequence[str]) -> list[Config]:
            names = base or presets
            found = [
                resolve(each, settings, extensions, among_others=True)
                if base or each != "rv32im"
                else Config.preset(each)
                for each in names
            ]
            for key, _ in map(split_setting, settings):
                if all(lacks_option(each, key) for each in found):
                    resolve(names[-1], settings, extensions)  # which refuses that option
            return found

        return command(configs=chosen, **others)

    return click.option("--config", "base", metavar="C", multiple=True, help=CONFIGS_HELP)(
        _changes(resolved)
    )


def _changes(command: Command) -> Command:
    setting = click.option(
        "--set", "settings", metavar="KEY=VALUE", multiple=True, help="Change a key or an option."
    )
    return setting(extension(command))


def resolve(
    base: str, settings: Sequence[str], extensions: Sequence[Path], *, among_others: bool = False
) -> Config:
    is_file = base.lower() not in PRESETS and (
        base.lower().endswith(".toml") or Path(base).is_file()
    )
    resolved = Config.load(base) if is_file else Config.preset(base)
    changes = [(key, value_of(text)) for key, text in map(split_setting, settings)]
    return with_keys(
        resolved, [*changes, ("extensions", list(extensions))], among_others=among_others
    )


def split_setting(setting: str) -> tuple[str, str]:
    key, equals, text = (part.strip() for part in setting.partition("="))
    if not equals:
        raise PqcoreError(f"--set takes KEY=VALUE, as in butterfly_latency=3, not {setting!r}.")
    return key.lower(), text


def value_of(text: str) -> object:
    """As in a config file, but a word needs no quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def port_options(*, required: bool) -> Callable[[Command], Command]:
    port = click.option(
        "--port",
        metavar="P",
        required=required,
        help="The board's serial port, such as /dev/ttyUSB0 or COM3, or a pyserial URL.",
    )
    baud = click.option(
        "--baud",
        type=click.IntRange(min=300),
        metavar="N",
        default=BAUD,
        help=f"The rate that the board was built for. Default: {BAUD}.",
    )
    timeout = click.option(
        "--timeout",
        type=click.FloatRange(min=0, min_open=True),
        metavar="SECONDS",
        default=TIMEOUT,
        help=f"How long the board may take to answer. Default: {TIMEOUT:g}.",
    )
    return lambda command: port(baud(timeout(command)))


def was_given(*parameters: str) -> bool:
    source = click.get_current_context().get_parameter_source
    return any(source(name) is ParameterSource.COMMANDLINE for name in parameters)
