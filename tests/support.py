"""Helpers that several test modules share."""

import ctypes
import json
import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from pqcore import Config, Machine
from pqcore.config import PRESETS
from pqcore.memory_map import FINISHER, FINISHER_PASS
from pqcore.sim.console import Console
from pqcore.sim.engines import ENGINES
from pqcore.sim.run import Run
from pqcore.sim.translate import C_OPTIONS
from pqcore.toolchain.cache import cached
from pqcore.toolchain.compiler import ZIG, find_compiler
from pqcore.toolchain.firmware import build_bare, build_program

ROOT = Path(__file__).parent.parent
VECTORS = ROOT.parent / "shared/vectors"

# Documented commands that other tests cover. The set-up commands are what .ci/run does.
ELSEWHERE = re.compile(
    r"venv|pqcore[ .]build|--port|openFPGALoader|sweep .*--board|dask|--scheduler|litex|^make |--gdb"
)


def nist_cases(file, parameter_set, *hexadecimal):
    """With these fields as bytes. It skips the test if the vectors are not beside the project."""
    path = VECTORS / f"{file}.json"
    if not path.exists():
        pytest.skip("the published vectors are not beside the project")
    cases = json.loads(path.read_text(encoding="utf-8"))["cases"]
    chosen = [case for case in cases if case["parameter_set"] == parameter_set]
    assert chosen
    return [case | {x: bytes.fromhex(case[x]) for x in hexadecimal if x in case} for case in chosen]


def slow_unless(quick, choices):
    """Parameters, of which only those in `quick` run with the quick tests."""
    return [
        pytest.param(
            *each if isinstance(each, tuple) else [each],
            marks=[pytest.mark.slow] * (each not in quick),
        )
        for each in choices
    ]


def presets(*, quick):
    """Every preset, as parameters. Those not listed run with the slow tests."""
    return slow_unless(quick, PRESETS)


@cache
def machine(preset="pqvalue", engine="python", cc=None, **settings):
    return Machine(Config.preset(preset, **settings), engine=engine, cc=cc)


@cache
def engine_for(config, name):
    return ENGINES[name](config)


@cache
def compiled(text, config, suffix=".S", cc=None, callee=None):
    with TemporaryDirectory() as folder:
        source = Path(folder, f"test{suffix}")
        source.write_text(text + "\n", encoding="utf-8")
        return build_program(source, config, find_compiler(cc), callee=callee)


_AROUND = f"""
.section .text.init, "ax"
.globl _start
_start: la sp, __stack_top; j main
.text
main: {{}}
end: li a0, {FINISHER.base}; li a1, {FINISHER_PASS}; sw a1, 0(a0)
"""


@cache
def assembled(body, config):
    return build_bare(_AROUND.format(f"{body}\n"), config, find_compiler())


def trace(body, config, engine="compiled", **options):
    """Runs assembly with a stack. Gives its records, and the Run."""
    image, records = assembled(body, config), []
    options = {"max_cycles": 200_000, "console": Console()} | options
    run = Run(config=config, image=image, observer=records.append, **options)
    engine_for(config, engine).run(run)
    pcs = [record.pc for record in records]
    return records[pcs.index(image.symbols["main"]) : pcs.index(image.symbols["end"])], run


def host_library(text):
    """C for this machine, loaded."""
    name = "host" + {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")

    def build(folder):
        (folder / "host.c").write_text(text, encoding="utf-8")
        command = [*ZIG, "cc", *C_OPTIONS, "-Os", "-shared", "-fPIC", "host.c", "-o", name]
        subprocess.run(command, cwd=folder, check=True)

    return ctypes.CDLL(str(cached("host", [text], build) / name))


def cli(*arguments, cwd=None, input="", env=None, timeout=900):
    return subprocess.run(
        [sys.executable, "-P", "-m", "pqcore", *map(str, arguments)],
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
