"""Follows a secret through a student's function, as `pqcore leak` does, but ignores its marks."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.leak.findings import Leak
from pqcore.leak.tracker import Tracker
from pqcore.sim.call import Argument, Frame
from pqcore.sim.compiled_engine import CompiledEngine
from pqcore.sim.console import Console
from pqcore.sim.contracts import checked_program
from pqcore.sim.engines import run_image
from pqcore.sim.run import Run
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.elf import Image
from pqcore.toolchain.flags import Flags

_MAX_CYCLES = 2_000_000

_engine = cache(CompiledEngine)


def leaks_of(
    config: Config,
    file: str,
    name: str,
    arguments: Sequence[Argument],
    *,
    secret: tuple[int, range],
    level: str,
) -> list[Leak]:
    """`secret` is the index of a buffer among the arguments, and which of its bytes are secret.

    `level` is the compiler's optimisation, such as "-O2".
    """
    image, (index, extent) = _image(config, Path(file).absolute(), name, level), secret
    frame, tracker = Frame(name, arguments, image, config), Tracker(obeys_marks=False)

    def prepare(run: Run) -> None:
        frame.write(run)
        tracker.attach(run)
        # Before the first instruction, so that no code can take a copy that is still public.
        start = frame.word(arguments[index]) + extent.start
        tracker.declare(start, len(extent), (image.symbols[name],))

    run = run_image(_engine(config), image, Console(), max_cycles=_MAX_CYCLES, prepare=prepare)
    if not any(run.read(frame.outcome.start, len(frame.outcome))):
        raise PqcoreError(f"with {level}, {name} did not return: it ended the program.")
    return tracker.findings.leaks()


@cache
def _image(config: Config, path: Path, name: str, level: str) -> Image:
    compiler = find_compiler("zig", Flags.parse([level]))
    return checked_program([path], config, compiler, callee=name)
