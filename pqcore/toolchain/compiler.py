"""The two firmware compilers: a RISC-V GCC, and the Clang inside the ziglang wheel."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

from pqcore.errors import PqcoreError
from pqcore.toolchain.flags import NO_FLAGS, Flags
from pqcore.toolchain.headers import system_options
from pqcore.toolchain.languages import arguments_for, macro_names
from pqcore.toolchain.process import run_tool
from pqcore.toolchain.progress import log

ZIG = (sys.executable, "-m", "ziglang")

_GCC_PREFIXES = (
    "riscv32-unknown-elf",
    "riscv64-unknown-elf",
    "riscv-none-elf",
    "riscv-none-embed",
    "riscv32-none-elf",
    "riscv64-none-elf",
    "riscv32-elf",
    "riscv64-elf",
    "riscv32-unknown-linux-gnu",
    "riscv64-unknown-linux-gnu",
    "riscv64-linux-gnu",
)

_COMMON = ("-O2", "-g", "-fomit-frame-pointer", "-fno-stack-protector")
_COMMON += ("-fno-builtin", "-fno-pic", "-ffunction-sections", "-fdata-sections")
# The 2.2 specification counts Zicsr and Zifencei as part of I. Naming them in -march instead
# makes GCC link its 64-bit libgcc.
_GCC = ("-march=rv32im", "-misa-spec=2.2", "-mabi=ilp32", "-mstrict-align")
_ZIG = ("-target", "riscv32-freestanding", "-mcpu=generic_rv32+m+zicsr+zifencei+relax")
_ZIG += ("-fno-sanitize=undefined", "-UNDEBUG", "-Wno-unused-command-line-argument")
_ZIG += ("-fhosted",)  # as GCC is, so that main returns 0 when it runs off its end


@dataclass(frozen=True)
class Compiler:
    description: str  # its name and version, for reports and cache keys
    command: tuple[str, ...]
    link_options: tuple[str, ...] = ()
    flags: Flags = field(default=NO_FLAGS, repr=False)  # the library's cache keys leave them out

    @property
    def is_clang(self) -> bool:
        return self.command[: len(ZIG)] == ZIG

    @property
    def with_flags_shown(self) -> str:
        return f"{self.description} {self.flags}".strip()

    def with_flags(self, flags: Flags) -> "Compiler":
        return replace(self, flags=flags)

    def run(self, arguments: Sequence[str | Path], *, scratch: Path) -> tuple[bool, str]:
        """Whether it succeeded, and what it printed."""
        # Zig's own object cache would miss an edit to a file that assembly includes.
        result = run_tool([*self.command, *arguments], env={"ZIG_LOCAL_CACHE_DIR": str(scratch)})
        return result.returncode == 0, result.stdout.strip()

    def compile(
        self,
        source: Path,
        output: Path,
        includes: Sequence[Path],
        options: Sequence[str] = (),
        *,
        scratch: Path,
        ending: bytes = b"",
    ) -> None:
        folders = [f"-I{folder}" for folder in (source.parent, *includes)]
        unplaced = _extension_macros(includes) if self.is_clang else None
        given = arguments_for(
            source, scratch / f"{output.stem}.d", unplaced=unplaced, ending=ending
        )
        arguments = [*options, *folders, *system_options(), "-c", *given]
        succeeded, messages = self.run([*arguments, "-o", output], scratch=scratch)
        if not succeeded:
            raise PqcoreError(f"{self.description} could not compile {source}:\n{messages}")
        if messages:
            log.warning("%s", messages)


def _extension_macros(includes: Sequence[Path]) -> set[bytes]:
    files = (folder / "pqcore_isa.inc" for folder in includes)
    return macro_names(b"".join(file.read_bytes() for file in files if file.is_file()))


def find_compiler(choice: str | Path | None = None, flags: Flags = NO_FLAGS) -> Compiler:
    """`choice` is "gcc", "zig" or a GCC's path. By default, GCC if it is on PATH, else zig."""
    return _find("" if choice is None else str(choice)).with_flags(flags)


def _find(choice: str) -> Compiler:
    if choice.lower() == "zig":
        return _zig()
    if choice.lower() in ("", "gcc"):
        found = (shutil.which(f"{prefix}-gcc") for prefix in _GCC_PREFIXES)
        if path := next(filter(None, found), None):
            return _gcc(path)
        if choice:
            raise PqcoreError(
                f"no RISC-V GCC is on PATH (looked for {_GCC_PREFIXES[1]}-gcc and the like). "
                "Install one, give its path, or use --cc zig, which comes with pqcore."
            )
        return _zig()
    if path := shutil.which(choice):
        return _gcc(str(Path(path).absolute()))
    raise PqcoreError(f"no compiler {choice!r}. Give gcc, zig, or the path of a RISC-V GCC.")


def _zig() -> Compiler:
    return Compiler(f"zig {version('ziglang')}", (*ZIG, "cc", *_ZIG, *_COMMON))


@cache
def _gcc(path: str) -> Compiler:
    machine = run_tool([path, "-dumpmachine"]).stdout.strip()
    if not machine.startswith("riscv"):
        raise PqcoreError(f"{path} is not a RISC-V GCC. Give the path of one, or use --cc zig.")
    release = run_tool([path, "-dumpfullversion"]).stdout.strip()
    return Compiler(
        f"{machine}-gcc {release}",
        (path, *_GCC, *_COMMON),
        ("-nostdlib", "-static", "-no-pie", "-Wl,--build-id=none", "-lgcc"),
    )
