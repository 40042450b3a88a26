"""python -m results.systems: runs schemes in one system, and prints their cycles as JSON."""

import json
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from pqcore.bench import schemes
from pqcore.config import Config
from pqcore.soc.memories import memories_for
from pqcore.toolchain.compiler import find_compiler
from results.systems import litex
from results.systems.meter import SystemMeter
from results.systems.system import FOLDER, HOSTS, System, tool

SUITES = {
    "mlkem": lambda meter: schemes.mlkem(meter, "768"),
    "mldsa": lambda meter: schemes.mldsa(meter, "65", schemes.FEW_MESSAGES),
    "hqc": lambda meter: schemes.hqc(meter, "1"),
}
_PACKAGES = {"litex": ["litex"], **{host: [f"pythondata-cpu-{host}"] for host in HOSTS}}


@click.command()
@click.argument("kind", type=click.Choice(["wishbone", "litex", *HOSTS]))
@click.argument("preset")
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option("--icache")
@click.option("--tcm", default="0")
def main(kind: str, preset: str, suites: list[str], icache: str | None, tcm: str) -> None:
    if kind == "litex":
        with TemporaryDirectory(prefix="pqcore-") as folder:
            cycles = litex.cycles_in(litex.run_demo(Path(folder), preset))
    else:
        config = Config.preset(preset)
        meter = SystemMeter(System(kind, config, memories_for(config, icache=icache, tcm=tcm)))
        cycles = {row.name: row.cycles for suite in suites for row in SUITES[suite](meter)}
    tools = {"verilator": tool("verilator", "--version", cwd=FOLDER).split()[1]}
    tools |= {name: version(name) for name in _PACKAGES.get(kind, ())}
    compiler = find_compiler("gcc").description
    report = {"source": "RTL simulation", "cycles": cycles, "compiler": compiler, "tools": tools}
    print(json.dumps(report))


main()
