"""The part of the firmware library that depends on the config."""

from pathlib import Path

from pqcore.codegen import ntt
from pqcore.config import Config
from pqcore.errors import PqcoreError, blame, unknown
from pqcore.isa.extension import Extension

_SUFFIXES = {".c": ".c", ".s": ".S", ".h": ".h", ".inc": ".inc"}


def generated_sources(config: Config) -> dict[str, str]:
    """File names and their text: a file for each primitive, then the extensions' own files."""
    sources = ntt.library_sources(config)
    primitives = {Path(name).stem: name for name in sources}
    replaced: dict[str, str] = {}
    for extension in config.added:
        for primitive in extension.replaces:
            with blame(f"extension {extension.name}", extension.location):
                if primitive not in primitives:
                    raise unknown("library primitive", primitive, primitives)
                if replaced.setdefault(primitive, extension.name) != extension.name:
                    raise PqcoreError(f"{replaced[primitive]} replaces {primitive} too. Keep one.")
            del sources[primitives[primitive]]
    return extension_sources(config) | sources


def extension_sources(config: Config) -> dict[str, str]:
    files: dict[str, str] = {}
    for extension in config.added:
        with blame(f"extension {extension.name}", extension.location):
            for name, text in _files_of(extension, config).items():
                if files.setdefault(name, text) != text:
                    raise PqcoreError(f"another extension has a different {name}. Rename one.")
    return files


def _files_of(extension: Extension, config: Config) -> dict[str, str]:
    files = {}
    for number, source in enumerate([*extension.sources, *extension.replaces.values()]):
        if callable(source):
            if not isinstance(text := source(config), str):
                raise PqcoreError("a function in `sources` must return assembly, as a string.")
            files[f"{extension.name}_generated{number}.S"] = text
            continue
        path = extension.folder / source
        suffix = _SUFFIXES.get(path.suffix.lower())
        if suffix is None or not path.is_file():
            raise PqcoreError(f"{path} must be a .c, .S, .h or .inc file that exists.")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        # Headers keep their names, to be found. The prefix keeps the rest apart from the library's.
        name = path.name if suffix in (".h", ".inc") else f"{extension.name}_{path.stem}{suffix}"
        files[name] = f"#include <pqcore_isa.inc>\n#line 1\n{text}\n" if suffix == ".S" else text
    return files
