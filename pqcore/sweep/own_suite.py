"""A user's own benchmark as a suite. It carries its files, since a worker may not have them."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pqcore.bench import own_code
from pqcore.bench.own_files import full_path, read_benchmark
from pqcore.errors import PqcoreError
from pqcore.sim.run import Engine
from pqcore.toolchain.cache import cached, digest
from pqcore.toolchain.compiler import Compiler
from pqcore.toolchain.flags import Flags

_JOINT = re.compile(r"(?:(?<=\.[csoa])|(?<=\.cc)|(?<=\.cpp)|(?<=\.cxx))\+", re.IGNORECASE)


@dataclass(frozen=True)
class OwnSuite:
    suite: str  # as the user wrote it: FILE.c, or FILE.c+MORE.S
    root: str  # the folder that all its files are below
    sources: tuple[str, ...]  # their paths from there
    files: dict[str, bytes]  # the sources and what they include, likewise
    max_cycles: int | None
    flags: Flags  # with its folders as paths from the root

    @classmethod
    def read(cls, suite: str, max_cycles: int | None, flags: Flags) -> Self:
        paths = [Path(each) for each in _JOINT.split(suite)]
        found = read_benchmark(paths, flags)
        folders = list(map(full_path, flags.includes))
        root = os.path.commonpath([*(path.parent for path in found), *folders])
        below = {path: path.relative_to(root).as_posix() for path in found}
        sources = tuple(below[full_path(path)] for path in paths)
        files = {below[path]: text for path, text in found.items()}
        flags = replace(flags, includes=tuple(each.relative_to(root) for each in folders))
        return cls(suite, root, sources, files, max_cycles, flags)

    def content(self) -> str:
        """The place of its files does not count, nor does a limit that the program stays within."""
        files = (part for file in sorted(self.files.items()) for part in file)
        return digest([repr((self.sources, self.flags)), *files])

    def measure(self, engine: Engine, compiler: Compiler) -> Iterator[dict[str, Any]]:
        # It is always the copies that are compiled, so a figure belongs to what `content` saw.
        folder = cached("suite", [self.content()], self._write) / "files"
        includes = tuple(folder / each for each in self.flags.includes)
        compiler = compiler.with_flags(replace(self.flags, includes=includes))
        try:
            image = own_code.build([folder / x for x in self.sources], engine.config, compiler)
        except PqcoreError as error:
            raise PqcoreError(str(error).replace(str(folder), self.root)) from None
        spans = own_code.measure(replace(image, name=self.suite), engine, self.max_cycles)
        for name, span in spans.items():
            figures = {"cycles": span.mean_cycles, "toggles": span.mean_toggles}
            yield {"name": name, "label": name} | figures

    def _write(self, entry: Path) -> None:
        for name, text in self.files.items():
            (path := entry / "files" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
