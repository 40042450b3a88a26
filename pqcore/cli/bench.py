"""pqcore bench"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click

from pqcore.bench import (
    cpi_results,
    ntt_results,
    on_board,
    own_results,
    scheme_results,
    studies,
)
from pqcore.bench.own_files import check_suite
from pqcore.bench.worth import OWN, worth
from pqcore.cli import options
from pqcore.cli.display import progress, show_json, show_table
from pqcore.cli.options import port_options, was_given
from pqcore.config import DEFAULT_PRESET, Config
from pqcore.errors import PqcoreError
from pqcore.fpga.loader import Loader
from pqcore.fpga.port import Port
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.flags import Flags


class _Suite(NamedTuple):
    simulate: Callable[..., Any]
    presets: tuple[str, ...]  # with no --config
    engine: str  # with no --engine
    takes: tuple[str, ...] = ()  # the options that only some suites have
    on_board: Callable[..., Any] | None = None


def _scheme(name: str, *takes: str) -> _Suite:
    simulate = partial(scheme_results.simulate, name)
    measure = partial(on_board.measure_schemes, name)
    return _Suite(simulate, ("rv32im", "max"), "compiled", ("only", *takes), measure)


_SUITES = {
    "ntt": _Suite(
        ntt_results.simulate, ("rv32im", DEFAULT_PRESET), "python", on_board=on_board.measure_ntt
    ),
    "schemes": _scheme("schemes", "messages"),
    "sha3": _scheme("sha3"),
    "mlkem": _scheme("mlkem"),
    "mldsa": _scheme("mldsa", "messages"),
    "slhdsa": _scheme("slhdsa", "messages"),
    "hqc": _scheme("hqc"),
    "lattice": _Suite(partial(worth, "lattice"), ("max",), "compiled", ("only",)),
    OWN: _Suite(partial(worth, OWN), (DEFAULT_PRESET,), "compiled", ("only",)),
    "breakdown": _Suite(scheme_results.breakdown, ("rv32im", "pqvalue"), "compiled"),
    "cpi": _Suite(cpi_results.simulate, ("rv32im", DEFAULT_PRESET), "python"),
    "fusion": _Suite(studies.fusion, ("rv32im", DEFAULT_PRESET, "btf"), "python"),
    "pairing": _Suite(studies.pairing, ("btf",), "python"),
}


@click.command()
@click.argument("names", metavar="[SUITE | FILE.c...]", nargs=-1)
@options.configs
@options.engine(None, "python for ntt, cpi, fusion and pairing, else compiled")
@click.option(
    "--only",
    multiple=True,
    metavar="PART",
    help="A parameter set such as 768, a hash function, or an instruction. Repeatable.",
)
@click.option(
    "--messages",
    type=click.IntRange(1, 10_000),
    metavar="N",
    help="How many to sign. With the keccak unit: 100 for ML-DSA-65, 1 for SLH-DSA. Otherwise: 3 "
    "for ML-DSA, none for SLH-DSA.",
)
@click.option(
    "--max-cycles", type=click.IntRange(min=1), metavar="N", help="The limit for a FILE.c."
)
@port_options(required=False)
@options.compiler
@options.as_json
def bench(
    names: tuple[str, ...],
    configs: Callable[[Sequence[str]], list[Config]],
    engine: str | None,
    only: tuple[str, ...],
    messages: int | None,
    max_cycles: int | None,
    port: str | None,
    baud: int,
    timeout: float,
    cc: str | None,
    flags: Flags,
    as_json: bool,
) -> None:
    """Run benchmark firmware, check its results and show its cycles.

    \b
    ntt        the NTT kernels (the default)
    schemes    ML-KEM-768 and ML-DSA-65
    sha3       SHA-3 and SHAKE
    mlkem      ML-KEM-512, -768 and -1024
    mldsa      ML-DSA-44, -65 and -87
    slhdsa     SLH-DSA-SHAKE-128f, or with --only another set
    hqc        HQC-1, -3 and -5
    breakdown  ML-DSA-65's hashing, polynomials and rest, with and without keccak
    lattice    what each of those instructions saves, and its LUTs
    worth      the same for the instructions of your own extensions
    cpi        cycles per instruction on ordinary C
    fusion     the ML-DSA NTT by the layers that each pass fuses
    pairing    the same by what may pair, and by butterfly latency
    FILE.c     your own code: a row for each PQ_BENCH("name", expression)

    Speed-ups are over the first config, which is plain rv32im if there is no --config.
    With --port it measures a board, with the extensions that the board has.
    """
    suite, (simulate, presets, usual_engine, takes, measure_board) = _find_suite(names or ["ntt"])
    if port is not None and was_given("engine"):
        raise PqcoreError("--engine picks a simulator, and --port a board. Give only one.")
    if port is None and was_given("baud", "timeout"):
        raise PqcoreError("--baud and --timeout are for a board. Give its --port too.")
    if port is not None and measure_board is None:
        able = ", ".join(name for name, each in _SUITES.items() if each.on_board)
        raise PqcoreError(f"a board runs only the suites {able}. Leave --port out for {suite}.")
    given = {"only": only, "messages": messages, "max_cycles": max_cycles}
    extra = {name: value for name, value in given.items() if value}
    for name in extra.keys() - takes:
        suites = ", ".join(each for each in _SUITES if name in _SUITES[each].takes)
        raise PqcoreError(
            f"--{name.replace('_', '-')} is for {suites or 'a .c file of your own'}. Leave it out "
            f"for {suite}."
        )
    if suite in _SUITES:
        flags.refuse(suite)
    chosen = configs(presets if port is None else _SUITES["ntt"].presets)
    compiler = find_compiler(cc, flags)
    with progress():
        if port is None or measure_board is None:
            results = simulate(chosen, engine=engine or usual_engine, compiler=compiler, **extra)
        else:
            with Port(port, baud=baud, timeout=timeout) as line:
                loader = Loader(line)
                if not was_given("base"):
                    chosen = _usual_on_board(loader, chosen, with_baseline=suite == "ntt")
                results = measure_board(chosen, loader=loader, compiler=compiler, **extra)
    if as_json:
        show_json(results.as_json())
    else:
        show_table(results.as_table())
        click.echo("\n".join(["", *results.notes()]))


def _find_suite(names: Sequence[str]) -> tuple[str, _Suite]:
    first, *others = names
    if first.lower() in _SUITES:
        if others:
            raise PqcoreError(f"bench runs one suite at a time. Leave out {' '.join(others)}.")
        return first.lower(), _SUITES[first.lower()]
    check_suite(first, _SUITES)
    files = [Path(name) for name in names]
    simulate = partial(own_results.simulate, files, needs_baseline=was_given("base"))
    return first, _Suite(simulate, ("rv32im", DEFAULT_PRESET), "compiled", ("max_cycles",))


def _usual_on_board(loader: Loader, configs: list[Config], *, with_baseline: bool) -> list[Config]:
    """A scheme has no baseline, since its plain code may not fit the board's RAM."""
    baseline, default = configs
    own = loader.with_own_extensions(default)
    return [baseline, own] if with_baseline and own.extensions else [own]
