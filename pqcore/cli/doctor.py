"""pqcore doctor"""

import shutil
from collections.abc import Callable, Iterator, Sequence
from tempfile import TemporaryFile

import click
from serial.tools import list_ports

from pqcore.bench import ntt
from pqcore.cli import options
from pqcore.cli.display import errors, progress, show_json
from pqcore.config import PRESETS, Config
from pqcore.errors import PqcoreError
from pqcore.fpga import program
from pqcore.memory_map import MIB
from pqcore.sim.compiled_engine import CompiledEngine
from pqcore.sim.python_engine import PythonEngine
from pqcore.toolchain import yowasp
from pqcore.toolchain.cache import cache_root
from pqcore.toolchain.compiler import ZIG, find_compiler
from pqcore.toolchain.library import Library
from pqcore.toolchain.process import run_tool
from pqcore.toolchain.versions import tool_versions

FORMAT = 1
OK, ABSENT, BROKEN = "ok", "absent", "broken"  # only what is optional can be merely absent


@click.command()
@click.option("--warm", is_flag=True, help="Also do every first-use build now: about 15 minutes.")
@options.configs
@options.as_json
def doctor(warm: bool, configs: Callable[[Sequence[str]], list[Config]], as_json: bool) -> None:
    """Check the compilers, the tools, the cache and the serial ports.

    --warm builds for each --config, or with none, for every preset.
    """
    chosen = configs(list(PRESETS))
    rows = list(_rows())
    broken = [row["check"] for row in rows if row["status"] == BROKEN]
    if warm and not broken:
        with progress():
            _warm(chosen)
        errors.print("Every first-use build is done.")
    if as_json:
        show_json({"format": FORMAT, "rows": rows, "tools": tool_versions()})
    else:
        for row in rows:
            click.echo(f"{row['check']:16}{row['status']:8}{row['detail']}")
    if broken:
        raise PqcoreError(f"{', '.join(broken)} cannot be used. Its line says what to do.")


def _rows() -> Iterator[dict[str, str]]:
    yield _row("zig", _zig)
    yield _row("RISC-V GCC", lambda: find_compiler("gcc").description, ABSENT)
    for package in yowasp.TOOLS:
        yield _row(package, lambda package=package: yowasp.describe(package))
    yield _row(program.TOOL, program.find_tool, ABSENT)
    yield _row("cache", _cache)
    yield _row("serial ports", _serial_ports, ABSENT)


def _row(name: str, check: Callable[[], str], failure: str = BROKEN) -> dict[str, str]:
    try:
        return {"check": name, "status": OK, "detail": check()}
    except PqcoreError as error:
        return {"check": name, "status": failure, "detail": str(error)}


def _zig() -> str:
    result = run_tool([*ZIG, "version"])
    if result.returncode != 0:
        raise PqcoreError("it does not run. Install pqcore again with pip, which brings it.")
    return result.stdout.strip()


def _cache() -> str:
    root = cache_root()
    try:
        TemporaryFile(dir=root).close()
    except OSError as error:
        raise PqcoreError(
            f"cannot write in {root}: {error.strerror}. Set PQCORE_CACHE to another folder."
        ) from None
    return f"{root}, with {shutil.disk_usage(root).free // MIB:,} MiB free"


def _serial_ports() -> str:
    ports = sorted(port for port in list_ports.comports() if port.vid is not None)
    if not ports:
        raise PqcoreError("none on USB. Only a board needs one: check its cable.")
    return ", ".join(f"{port.device} ({port.description})" for port in ports)


def _warm(configs: Sequence[Config]) -> None:
    for tools in yowasp.TOOLS.values():
        for tool in tools:
            yowasp.prepare(tool)
    compilers = dict.fromkeys([find_compiler(), find_compiler("zig")])
    for config in configs:
        for compiler in compilers:
            ntt.firmware(config, compiler)  # a whole program, since zig builds more as it links
            Library(config, compiler).build()
        CompiledEngine(config).prepare()
        PythonEngine(config).prepare()
