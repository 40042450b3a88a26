"""Board files."""

import importlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from amaranth.build import Attrs, Pins, Resource

from pqcore import resources
from pqcore.config import Config, parse_ram_size, read_toml
from pqcore.errors import unknown

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class Board:
    name: str
    description: str
    platform: str  # module.Class in amaranth-boards
    clock_mhz: float
    ram_size: int
    single_port_ram: bool = False
    trim: tuple[str, ...] = ()
    seed: int = 1
    reset_button: str | None = None
    pull_up: tuple[str, ...] = ()
    preset: dict[str, dict[str, Any]] = field(default_factory=dict)  # keys that a preset changes

    def tuned_for(self, config: Config) -> "Board":
        """With the clock, seed and trims of the preset that has `config`'s instructions."""
        for name, settings in self.preset.items():
            if Config.preset(name).extension_id == config.extension_id:
                return replace(self, **settings)
        return self

    def make_platform(self) -> Any:
        """A new Amaranth platform; each one can be built only once."""
        module, name = self.platform.split(".")
        platform = getattr(importlib.import_module(f"amaranth_boards.{module}"), name)()
        pulled = Attrs(IO_TYPE="LVCMOS33", PULLMODE="UP")
        platform.add_resources(
            [
                Resource("pull_up", n, Pins(pin, dir="i"), pulled)
                for n, pin in enumerate(self.pull_up)
            ]
        )
        return platform

    def fit(self, config: Config) -> Config:
        """`config` as this board runs it."""
        return config.with_settings(
            ram_size=config.ram_size or self.ram_size,
            single_port_ram=self.single_port_ram,
            trim=[*config.trim, *self.tuned_for(config).trim],
        )


def board_names() -> list[str]:
    return sorted(path.stem for path in resources.BOARDS.glob("*.toml"))


def load_board(name: str) -> Board:
    if name.lower() not in board_names():
        raise unknown("board", name, board_names())
    return _read(resources.BOARDS / f"{name.lower()}.toml")


def _read(path: Path) -> Board:
    settings = read_toml(path, "board", FORMAT)
    settings["ram_size"] = parse_ram_size(settings["ram_size"])
    settings["pull_up"] = tuple(settings.get("pull_up", ()))
    return Board(name=path.stem, **settings)
