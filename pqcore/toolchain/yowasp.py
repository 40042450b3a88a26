"""The FPGA tools, as WebAssembly builds from PyPI."""

import shutil
import subprocess
import sysconfig
from functools import cache
from importlib.metadata import version
from pathlib import Path

from pqcore.errors import PqcoreError
from pqcore.toolchain.cache import lock
from pqcore.toolchain.process import run_tool
from pqcore.toolchain.progress import log


def package_version(package: str) -> str:
    return version(f"yowasp-{package}")


@cache
def _prepared(tool: str) -> str:
    """The tool's launcher. Its first run fills a cache with no lock of its own, so we hold one."""
    name = f"yowasp-{tool}"
    path = shutil.which(name, path=sysconfig.get_path("scripts")) or shutil.which(name)
    if path is None:
        raise PqcoreError(f"{name} is missing. Install pqcore again with pip, which brings it.")
    pipe = subprocess.PIPE
    with (
        lock(name),
        subprocess.Popen([path, "--help"], stdout=pipe, stderr=subprocess.STDOUT) as run,
    ):
        for line in run.stdout or ():
            if line.startswith(b"Preparing"):
                log.info("Preparing %s for this machine: once only, up to two minutes", tool)
    return path


def run(tool: str, arguments: list[str], folder: Path) -> str:
    """Runs it in `folder`. Paths must be relative: the tools see a /tmp of their own."""
    result = run_tool([_prepared(tool), *arguments], cwd=folder)
    if result.returncode != 0:
        lines = result.stdout.strip().splitlines()
        errors = [line for line in lines if "ERROR" in line] or lines[-5:]
        raise PqcoreError(f"{tool} failed: " + "\n".join(errors))
    return result.stdout
