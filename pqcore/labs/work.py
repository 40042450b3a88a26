"""What a check is given."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from functools import cache
from os import PathLike
from pathlib import Path
from random import Random
from types import ModuleType

from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.fpga.unit_area import unit_area
from pqcore.isa.extension import Extension
from pqcore.labs import answers
from pqcore.labs.circuit import Circuit, Rule, Values
from pqcore.labs.guard import Watched, watched_call
from pqcore.labs.slips import Make, hints_for
from pqcore.loading.neighbours import run_file
from pqcore.sim.call import Argument, call
from pqcore.sim.contracts import checked_program
from pqcore.sim.engines import ENGINES
from pqcore.sim.profile import Profile
from pqcore.sim.run import Engine
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.elf import Image
from pqcore.toolchain.firmware import Files

ANSWERS = "answers.toml"


class Work:
    """One student's files, of which the current folder holds a copy."""

    def __init__(self, random: Random, starter: Path | None) -> None:
        self.random, self._starter = random, starter

    def original(self, name: str) -> Path:
        """A file as it was handed out."""
        if not self._starter:
            raise PqcoreError(f"there is no original {name}. Name the lab with --lab.")
        return self._starter / name

    def module(self, name: str) -> ModuleType:
        return run_file(_handed_in(name), {})

    def answer(self, key: str) -> float:
        return answers.number(_handed_in(ANSWERS), key)

    def fraction(self, key: str) -> float:
        """An answer that must be from 0 to 1."""
        return answers.fraction(_handed_in(ANSWERS), key)

    def compare(self, make: Make, inputs: Iterable[Values], rules: Mapping[str, Rule]) -> None:
        """Simulates the combinational circuit that `make` gives, which may have no divider.

        `rules` has a function for its class, by name, and may have one for the class of each part.
        """
        Circuit(make, rules).compare(inputs)

    def hints_for(self, make: Make) -> AbstractContextManager[None]:
        """If the block fails, its hint also names the slips in the circuit that `make` gives."""
        return hints_for(make)

    def call(
        self,
        config: Config,
        files: Files,
        name: str,
        *arguments: Argument,
        max_cycles: int = 100_000,
        engine: str = "compiled",
    ) -> Watched:
        """As `Machine.call`, but it also refuses a write below sp, and gives the `steps`."""
        paths = [files] if isinstance(files, str | PathLike) else files
        image = _image(config, tuple(map(_handed_in, paths)), name)
        return watched_call(_engine(config, engine), image, name, arguments, max_cycles)

    def profile(self, config: Config, name: str, *arguments: Argument) -> dict[str, int]:
        """Runs a function of the library on the model. Gives each one's cycles, with callees."""
        profile = Profile(image := _image(config, (), name))
        call(_engine(config, "model"), image, name, arguments, observer=profile)
        return {each.name: each.total_cycles for each in profile.functions()}

    def luts(self, extension: Extension) -> int:
        """Of its unit alone, from synthesis for ECP5."""
        return unit_area(extension)


def _handed_in(name: str | PathLike[str]) -> Path:
    if not Path(name).is_file():
        raise PqcoreError(f"{name} is missing. Hand it in under just that name, in no subfolder.")
    return Path(name).absolute()


@cache
def _engine(config: Config, name: str) -> Engine:
    return ENGINES[name](config)


@cache
def _image(config: Config, files: tuple[Path, ...], name: str) -> Image:
    """Always by zig, which comes with pqcore, so that student and marker get the same cycles."""
    return checked_program(files, config, find_compiler("zig"), callee=name)
