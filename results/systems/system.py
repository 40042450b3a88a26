"""Builds a system: its simulator with Verilator, and its library with the exported pqcore.mk."""

import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path

from pqcore.config import Config
from pqcore.errors import PqcoreError
from pqcore.hosted.interfaces import DEFAULT_ID_WIDTH, INTERFACES
from pqcore.memory_map import KIB, RAM_BASE, Region
from pqcore.soc.memories import Memories
from pqcore.toolchain import export
from pqcore.toolchain.cache import cached
from pqcore.toolchain.output_folder import update_folder

FOLDER = Path(__file__).parent
RAM = Region(RAM_BASE, 256 * KIB)  # as surroundings.sv has it
HOSTS = {"cv32e40x": "cvxif-0.2", "picorv32": "pcpi"}  # and their interfaces

_HARDWARE = (".v", ".sv")


def tool(*command: str | Path, cwd: Path, env: Mapping[str, str] | None = None) -> str:
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    if result.returncode != 0:
        raise PqcoreError(f"{command[0]} failed:\n{(result.stdout + result.stderr)[-4000:]}")
    return result.stdout


@dataclass(frozen=True)
class System:
    """`kind` is "wishbone", for our own core with `memories`, or a key of HOSTS."""

    kind: str
    config: Config
    memories: Memories = field(default_factory=Memories)

    @cached_property
    def files(self) -> export.Files:
        if self.kind == "wishbone":
            return export.core_files(self.config, self.memories, reset_address=RAM.base)
        if self.config.added:
            interface = INTERFACES[HOSTS[self.kind]]
            return export.coprocessor_files(self.config, interface, id_width=DEFAULT_ID_WIDTH)
        return export.host_library(self.config, INTERFACES[HOSTS[self.kind]])

    @cached_property
    def library(self) -> Path:
        """The folder that has the headers, and pqcore-build/libpqcore.a."""
        files = {
            name: x for name, x in self.files.items() if not name.endswith((*_HARDWARE, ".md"))
        }
        return _built("exported", files, [], lambda at: tool("make", "-j2", "-fpqcore.mk", cwd=at))

    @cached_property
    def simulator(self) -> Path:
        files = {name: text for name, text in self.files.items() if name.endswith(_HARDWARE)}
        defines = ["-DWITH_TCM"] if self.memories.tcm else []
        if self.kind in HOSTS and files:
            defines.append("-DWITH_COPROCESSOR")
        for name in (f"{self.kind}.sv", "surroundings.sv", "main.cc"):
            files[name] = (FOLDER / name).read_text(encoding="utf-8")
        options = ["--cc", "--exe", "--build", "-j", "2", "--top-module", "system", "-O3"]
        options += ["--x-assign", "fast", "-MAKEFLAGS", "OPT_FAST=-O2"]
        command = ["verilator", *options, *defines, *_host_arguments(self.kind), *files]
        key = [*command, tool("verilator", "--version", cwd=FOLDER)]
        return _built("system", files, key, lambda at: tool(*command, cwd=at)) / "obj_dir/Vsystem"


def _built(kind: str, files: export.Files, key: Sequence[str], run: Callable[[Path], str]) -> Path:
    def build(folder: Path) -> None:
        update_folder(folder, files)
        run(folder)

    return cached(kind, [*key, *files, *files.values()], build)


def _host_arguments(kind: str) -> list[str]:
    """Its sources, and what Verilator needs to accept them."""
    if kind not in HOSTS:
        return []
    folder = Path(import_module(f"pythondata_cpu_{kind}").data_location)
    options = ["-Wno-fatal", "-Wno-lint"]
    if kind == "picorv32":
        return [*options, "--timescale", "1ns/1ps", str(folder / "picorv32.v")]
    sources = [folder / "rtl/include/cv32e40x_pkg.sv", *sorted(folder.glob("rtl/*.sv"))]
    sources.append(folder / "bhv/cv32e40x_sim_clock_gate.sv")
    return [*options, "-Wno-BLKANDNBLK", *map(str, sources)]
