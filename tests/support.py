"""Helpers that several test modules share."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from pqcore import Config, Machine
from pqcore.sim.console import Console
from pqcore.sim.engines import ENGINES
from pqcore.sim.run import Run
from pqcore.toolchain.compiler import find_compiler
from pqcore.toolchain.firmware import build_program

ROOT = Path(__file__).parent.parent


@cache
def machine(preset="pqvalue", engine="python", cc=None, **settings):
    return Machine(Config.preset(preset, **settings), engine=engine, cc=cc)


@cache
def engine_for(config, name):
    return ENGINES[name](config)


@cache
def compiled(text, config, suffix=".S", cc=None):
    with TemporaryDirectory() as folder:
        source = Path(folder, f"test{suffix}")
        source.write_text(text + "\n", encoding="utf-8")
        return build_program(source, config, find_compiler(cc))


def trace(body, config, engine="compiled", **options):
    """Runs assembly as main, with t6 free. Gives the records from its start, and the Run."""
    text = f".globl main\nmain:\n{body}\n.globl end\nend: li a0, 0; tail exit"
    image, records = compiled(text, config), []
    options = {"max_cycles": 200_000, "console": Console()} | options
    run = Run(config=config, image=image, observer=records.append, **options)
    engine_for(config, engine).run(run)
    pcs = [record.pc for record in records]
    return records[pcs.index(image.symbols["main"]) : pcs.index(image.symbols["end"])], run


def cli(*arguments, cwd=None, input="", env=None, timeout=900):
    return subprocess.run(
        [sys.executable, "-m", "pqcore", *map(str, arguments)],
        cwd=cwd,
        input=input,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        check=False,
    )


def assert_refused(result, *words):
    assert result.returncode == 125, result.stderr
    assert "Traceback" not in result.stderr
    for word in words:
        assert word in result.stderr
