"""The demo in litex_sim, by the commands of docs/litex.md."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from threading import Timer

import psutil

from pqcore.errors import PqcoreError
from results.systems.system import tool

_MINUTES = 20
_LAST_LINE = re.compile(r"done, after|pqcore: ")


def run_demo(folder: Path, variant: str, *options: str) -> str:
    """What the BIOS and the demo print."""
    scripts = sysconfig.get_path("scripts")  # LiteX finds meson and python3 on PATH
    environment = os.environ | {"PATH": os.pathsep.join([scripts, os.environ["PATH"]])}
    command = [Path(scripts, "litex_sim"), "--cpu-type", "pqcore_cpu", "--cpu-variant", variant]
    command += options or ["--integrated-main-ram-size", "0x40000"]

    tool(sys.executable, "-m", "pqcore", "litex", cwd=folder)
    tool(*command, "--no-compile-gateware", cwd=folder, env=environment)
    tool("make", "-C", "pqcore_cpu/demo", cwd=folder, env=environment)
    command += ["--ram-init", "build/sim/demo/demo.bin", "--non-interactive", "--opt-level", "O1"]

    # The simulator never ends by itself.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = psutil.Popen(command, cwd=folder, env=environment, encoding="utf-8", **pipes)

    def stop() -> None:
        for each in [*process.children(recursive=True), process]:
            each.kill()

    (deadline := Timer(60 * _MINUTES, stop)).start()
    lines = []
    with process:
        try:
            for line in process.stdout:
                lines.append(line)
                if _LAST_LINE.match(line.strip()):
                    return "".join(lines)
        finally:
            deadline.cancel()
            stop()
    raise PqcoreError(f"the demo did not end:\n{''.join(lines[-40:])}")


def cycles_in(output: str) -> dict[str, int]:
    return {name: int(cycles) for name, cycles in re.findall(r"(ml\w+) +(\d+) cycles", output)}
