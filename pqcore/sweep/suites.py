"""The benchmarks that a sweep can run. Each gives the cycles and toggles of its operations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

from pqcore.bench import cpi, ntt, schemes
from pqcore.bench.meter import Meter
from pqcore.bench.output import simulated_output
from pqcore.bench.own_files import check_suite
from pqcore.config import Config
from pqcore.errors import PqcoreError, unknown
from pqcore.sim.engines import ENGINES
from pqcore.sim.run import Engine
from pqcore.sim.toggles import ToggleCounter
from pqcore.sim.translate import UntranslatableError
from pqcore.sweep.own_suite import OwnSuite
from pqcore.toolchain.compiler import Compiler
from pqcore.toolchain.flags import NO_FLAGS, Flags

_PROGRAMS = {"ntt": ntt.KERNELS, "cpi": cpi.PROGRAMS}  # one firmware runs all of a suite's parts
PARTS = {name: tuple(labels) for name, labels in _PROGRAMS.items()} | schemes.SETS
_SIGNING = ("mldsa", "slhdsa")


@dataclass(frozen=True)
class Benchmark:
    suite: str
    parts: tuple[str, ...]
    messages: int | None = None

    def content(self) -> str:
        return repr(self)

    def measure(self, engine: Engine, compiler: Compiler) -> Iterator[dict[str, Any]]:
        measure = self._program if self.suite in _PROGRAMS else self._scheme
        for name, label, cycles, toggles in measure(engine, compiler):
            yield {"name": name, "label": label, "cycles": cycles, "toggles": toggles}

    def _program(self, engine: Engine, compiler: Compiler) -> Iterator[tuple[Any, ...]]:
        firmware = ntt.firmware if self.suite == "ntt" else cpi.firmware
        output = simulated_output(firmware(engine.config, compiler), engine)
        if self.suite == "ntt":
            cycles = ntt.parse(output)
        else:
            cycles = {name: counts[0] for name, counts in cpi.parse(output).items()}
        toggles = {}
        if isinstance(engine, ToggleCounter):  # they are in the order of the output
            toggles = dict(zip(sorted(cycles, key=output.index), engine.spans, strict=True))
        for name in self.parts:
            yield name, _PROGRAMS[self.suite][name], cycles[name], toggles.get(name)

    def _scheme(self, engine: Engine, compiler: Compiler) -> Iterator[tuple[Any, ...]]:
        meter = Meter(engine.config, engine=engine, compiler=compiler)
        for part in self.parts:
            options = [self.messages] if self.suite in _SIGNING else []
            for row in getattr(schemes, self.suite)(meter, part, *options):
                counts = [run.toggles for run in row.runs if run.toggles is not None]
                yield row.name, row.label, row.cycles, round(mean(counts)) if counts else None
        meter.usage.warn()


Suite = Benchmark | OwnSuite


def benchmarks(
    names: Sequence[str],
    only: Sequence[str],
    messages: int | None,
    max_cycles: int | None = None,
    flags: Flags = NO_FLAGS,
) -> list[Suite]:
    """A built-in suite that has none of the parts in `only` runs its usual ones."""
    names = [*dict.fromkeys(x.lower() if x.lower() in PARTS else x for x in names)]
    suites, files = [x for x in names if x in PARTS], [x for x in names if x not in PARTS]
    for name in files:
        check_suite(name, PARTS)
    if max_cycles and not files:
        raise PqcoreError("--max-cycles is for a .c file of your own. Leave it out.")
    if suites:
        flags.refuse(suites[0])
    if only and not suites:
        raise PqcoreError(f"--only is for the built-in suites. Leave it out for {files[0]}.")
    only = [name.lower() for name in only]
    known = [part for suite in suites for part in PARTS[suite]]
    for name in only:
        if name not in known:
            raise unknown(f"part of {' or '.join(suites)}", name, known)
    if messages and not {*suites} & {*_SIGNING}:
        raise PqcoreError(f"--messages is for {' and '.join(_SIGNING)}. Leave it out.")
    # Signing time depends on the message, so every point must sign the same ones.
    counts = {"mldsa": messages or schemes.FEW_MESSAGES, "slhdsa": messages}
    return [
        Benchmark(
            suite,
            tuple(part for part in PARTS[suite] if part in only)
            or schemes.USUAL_SETS.get(suite, PARTS[suite]),
            counts.get(suite),
        )
        if suite in PARTS
        else OwnSuite.read(suite, max_cycles, flags)
        for suite in names
    ]


def simulator(config: Config, engine: str) -> Engine:
    if engine == "compiled":
        try:
            (counter := ToggleCounter(config)).prepare()
            return counter
        except UntranslatableError:
            pass  # CXXRTL runs it, and counts no toggles
    return ENGINES[engine](config)
