"""Lets an extension file import the modules beside it, and keeps them to that file."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from pqcore.errors import NOT_THE_USERS


def run_source(module: ModuleType, path: Path, source: bytes) -> None:
    """From the source and not from bytecode, which misses an edit within the same second."""
    vars(module)["print"] = _print_aside
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))


def _print_aside(*values: object, file: Any = None, **options: Any) -> None:
    """Standard output belongs to the simulated program and to reports."""
    print(*values, file=file or sys.stderr, **options)


@contextmanager
def neighbours(folder: Path, sources: dict[Path, bytes]) -> Iterator[None]:
    """Adds each file that is imported from `folder` to `sources`."""
    finder = _Finder(folder, sources)
    hidden = finder.take_modules()
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        finder.take_modules()
        sys.modules.update(hidden)


class _Finder:
    def __init__(self, folder: Path, sources: dict[Path, bytes]) -> None:
        self._folder = folder

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                path = Path(self.path)
                sources[path] = path.read_bytes()
                run_source(module, path, sources[path])

        self._loader = (Loader, [".py"])

    def _owns(self, name: str) -> bool:
        top = name.partition(".")[0]
        if not top.isidentifier() or top in NOT_THE_USERS or top == "__main__":
            return False
        place = self._folder / top
        if place.with_suffix(".py").is_file() or (place / "__init__.py").is_file():
            return True
        return place.is_dir() and PathFinder.find_spec(top) is None  # a bare folder hides nothing

    def take_modules(self) -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if self._owns(name)}

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not self._owns(fullname):
            return None
        parent = self._folder.joinpath(*fullname.split(".")[:-1])
        return FileFinder(str(parent), self._loader).find_spec(fullname, target)
