"""Extensions in a user's own Python file."""

import sys
from functools import cache
from itertools import count
from pathlib import Path
from types import ModuleType

from pqcore.errors import PqcoreError, blame
from pqcore.isa.extension import Extension

_module_numbers = count()


def load_extensions(path: Path) -> tuple[Extension, ...]:
    """Runs the file, and gives each Extension that it leaves in a top-level variable."""
    try:
        return _run(path, path.read_bytes())
    except OSError as error:
        raise PqcoreError(f"cannot read the extension file {path}: {error.strerror}.") from None


@cache
def _run(path: Path, source: bytes) -> tuple[Extension, ...]:
    """Once for each content, so an edit is seen at once, and no stale bytecode can be."""
    module = ModuleType(f"pqcore_extension_{next(_module_numbers)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.path.append(str(path.parent))  # it may import its neighbours
    try:
        with blame("", str(path)):
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    finally:
        sys.path.remove(str(path.parent))
    found = dict.fromkeys(value for value in vars(module).values() if isinstance(value, Extension))
    if not found:
        raise PqcoreError(f"{path} defines no extension. End it with `extension = Extension(...)`.")
    return tuple(found)
