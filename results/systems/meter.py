"""Calls a library function in a system, for the suites of `pqcore bench` and their oracles."""

import re
import struct
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from pqcore.bench.meter import Measurement
from pqcore.errors import PqcoreError
from pqcore.memory_map import KIB
from pqcore.sim.call import Argument
from results.systems.system import FOLDER, RAM, System, tool

_BLOCK = RAM.end - 32 * KIB  # the arguments and buffers; the stack lies below
_HEADER = struct.Struct("<9I")  # as call.c has it
_MAX_CYCLES = 100_000_000
_PREFIX = "riscv64-unknown-elf-"
_OPTIONS = "-march=rv32im -misa-spec=2.2 -mabi=ilp32 -mstrict-align -O2 -ffreestanding -nostdlib"
_WARNINGS = "-Wall -Wextra -Werror -Wl,--no-warn-rwx-segments"


class SystemMeter:
    """Each call starts from reset, and so with an empty cache.

    With `tick`, an interrupt comes at most so many cycles after the last. With `waits`, memory
    waits at random. `sources` are more files to link, and `firmware` a system whose library to use.
    """

    def __init__(
        self,
        system: System,
        *,
        tick: int = 0,
        waits: bool = False,
        sources: tuple[Path, ...] = (),
        firmware: System | None = None,
    ) -> None:
        self.config, self.skipped = system.config, set[str]()
        self.interrupts = 0
        self._system, self._sources, self._firmware = system, sources, firmware or system
        self._options = [f"+tick={tick}", f"+waits={int(waits)}", f"+limit={_MAX_CYCLES}"]
        self._programs: dict[str, bytes] = {}

    def __call__(self, name: str, *arguments: Argument, estimate: int = 0) -> Measurement:
        buffers, words = bytearray(), []
        for each in arguments:
            words.append(each if isinstance(each, int) else _BLOCK + _HEADER.size + len(buffers))
            if not isinstance(each, int):
                buffers += each + bytes(-len(each) % 4)
        header = _HEADER.pack(*words, *[0] * (8 - len(words)), len(buffers) // 4)
        image = self._program(name).ljust(_BLOCK - RAM.base, b"\0") + header + buffers

        value, cycles, interrupts, *printed = self._run(image)
        self.interrupts += interrupts
        buffers = struct.pack(f"<{len(printed)}I", *printed)
        for each, address in zip(arguments, words, strict=True):
            if isinstance(each, bytearray):
                each[:] = buffers[address - _BLOCK - _HEADER.size :][: len(each)]
        return Measurement(value, cycles, {}, stack=0, code=0, calls=Counter(), toggles=None)

    def _run(self, image: bytes) -> list[int]:
        with TemporaryDirectory(prefix="pqcore-") as name:
            text = "".join(f"{word:08x}\n" for (word,) in struct.iter_unpack("<I", image))
            Path(name, "image.hex").write_text(text, encoding="utf-8", newline="\n")
            output = tool(self._system.simulator, *self._options, cwd=Path(name))
        failed, *words = (int(each, 16) for each in re.findall(r"^= (\w+)", output, re.MULTILINE))
        if failed:
            raise PqcoreError(f"the program stopped: {bytes(words).decode()}")
        return words

    def _program(self, name: str) -> bytes:
        if name not in self._programs:
            library = self._firmware.library
            includes = (library, library / "include")
            command = [f"{_PREFIX}gcc", *_OPTIONS.split(), *_WARNINGS.split()]
            command += [f"-D{self._system.kind.upper()}", *(f"-I{each}" for each in includes)]
            command += [f"-Wl,--gc-sections,-u,{name},--defsym=callee={name}"]
            command += [f"-Wl,--defsym=block={_BLOCK:#x}", "-T", FOLDER / "link.ld"]
            command += [FOLDER / "start.S", FOLDER / "call.c", *self._sources]
            with TemporaryDirectory(prefix="pqcore-") as scratch:
                folder = Path(scratch)
                tool(*command, library / "pqcore-build/libpqcore.a", "-o", "a.elf", cwd=folder)
                tool(f"{_PREFIX}objcopy", "-O", "binary", "a.elf", "a.bin", cwd=folder)
                self._programs[name] = (folder / "a.bin").read_bytes()
        return self._programs[name]
