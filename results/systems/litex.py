"""The demo in litex_sim, by the commands of docs/litex.md."""

import os
import re
import subprocess
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from threading import Timer
from typing import Any

import psutil

from pqcore.errors import PqcoreError
from results.systems.system import tool

MAIN_RAM = ("--integrated-main-ram-size", "0x40000")

_MINUTES = 20
_LAST_LINE = re.compile(r"done, after|pqcore: ")


def commands(variant: str, options: Sequence[str]) -> list[list[str]]:
    """They add the CPU, build the SoC's software, build the demo, and run it."""
    simulate = ["litex_sim", "--cpu-type", "pqcore_cpu", "--cpu-variant", variant, *options]
    return [
        ["pqcore", "litex"],
        [*simulate, "--no-compile-gateware"],
        ["make", "-C", "pqcore_cpu/demo"],
        [*simulate, "--ram-init", "build/sim/demo/demo.bin"],
    ]


def run_demo(folder: Path, variant: str, options: Sequence[str] = MAIN_RAM) -> str:
    """What the BIOS and the demo print."""
    scripts = sysconfig.get_path("scripts")  # as if the environment were activated
    environment = os.environ | {"PATH": os.pathsep.join([scripts, os.environ["PATH"]])}
    *building, command = commands(variant, options)
    for each in building:
        tool(*each, cwd=folder, env=environment)
    command += ["--non-interactive", "--opt-level", "O1"]

    # The simulator never ends by itself.
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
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
