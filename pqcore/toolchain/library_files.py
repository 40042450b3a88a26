"""The firmware library of a config: which file gives each part, and the extensions' own files.

A part's name begins every symbol that it defines, but for the `_random` that ends both. A primitive
is a part that has a contract.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pqcore import resources
from pqcore.codegen.kernel.assembly import file_text
from pqcore.codegen.kernel.entry import NO_ENTRY
from pqcore.codegen.kernel.loop import Kernel
from pqcore.config import Config
from pqcore.errors import PqcoreError, blame
from pqcore.isa.extension import Extension, Source
from pqcore.primitives.catalogue import CONTRACTS
from pqcore.primitives.choice import REPLACING, Offer, chosen, offers_of
from pqcore.primitives.contract import Contract
from pqcore.toolchain.core_check import core_check
from pqcore.toolchain.intrinsics import GENERATED, comment

_FOLDER = resources.FIRMWARE / "lib"
_SUFFIXES = {".c": ".c", ".s": ".S", ".h": ".h", ".inc": ".inc"}
_PARAMETER_SET = re.compile(r"(mlkem|mldsa|slhdsa|hqc)(?:_shake_|_sha2_)?\d\w*")
_RANDOM = "_random"
_INCLUDE = re.compile(r'^([ \t]*(?:#[ \t]*|\.)include[ \t]*")([^"\n]+)', re.MULTILINE)


@dataclass(frozen=True)
class LibraryFile:
    name: str
    text: Callable[[], str]
    is_generated: bool = False
    offer: Offer | None = None  # if an extension provides it


def library_files(config: Config) -> dict[str, LibraryFile]:
    """By part. One that an extension `replaces` is among the extension's own sources instead."""
    files = {
        path.stem: LibraryFile(path.name, partial(path.read_text, encoding="utf-8"))
        for path in sorted(_FOLDER.rglob("*.[cS]"))
    }
    for level, form in config.chosen_mldsa_forms.items():
        if form == "small":
            files[f"mldsa{level}"] = _in_small_form(files[f"mldsa{level}"])
    for found in filter(None, map(_PARAMETER_SET.fullmatch, list(files))):
        name = f"{found[0]}{_RANDOM}"
        files[name] = LibraryFile(f"{name}.c", partial(_random_forms, found[0], found[1]))
    files["pq_core_check"] = LibraryFile("pq_core_check.S", partial(core_check, config))
    for name, contract in CONTRACTS.items():
        offer = chosen(config, name)
        if offer and offer.rank == REPLACING:
            files.pop(name, None)
        elif offer:
            files[name] = _provided(offer, config)
        elif contract.generator and contract.is_generated_for(config):
            text = partial(_assembly, partial(contract.generator, name), contract, config)
            files[name] = LibraryFile(f"{name}.S", text, is_generated=True)
    return files


def part_for(symbol: str, parts: Collection[str]) -> str | None:
    """The one that would define it."""
    part = max((name for name in parts if symbol.startswith(name)), key=len, default=None)
    random_forms = f"{part}{_RANDOM}"
    return random_forms if symbol.endswith(_RANDOM) and random_forms in parts else part


def _random_forms(parameter_set: str, scheme: str) -> str:
    lines = [GENERATED, f"#define SET {parameter_set}"]
    lines += [f"#define SET_IN_CAPITALS {parameter_set.upper()}", '#include "random_forms.h"']
    return "\n".join([*lines, "", f"{scheme.upper()}_RANDOM_FORMS", ""])


def _in_small_form(file: LibraryFile) -> LibraryFile:
    """The form is in the text, so that the cache and an exported library both follow it."""
    default = "#ifndef PQ_MLDSA_SMALL\n#define PQ_MLDSA_SMALL 1\n#endif\n\n"
    return LibraryFile(file.name, lambda: default + file.text())


def _provided(offer: Offer, config: Config) -> LibraryFile:
    (extension, provider), name = offer, offer.provider.names[0]
    blamed = blame(f"extension {extension.name}", provider.location)
    if callable(provider.source):
        text = blamed(partial(_assembly, provider.source, CONTRACTS[name], config))
        return LibraryFile(f"{name}.S", text, is_generated=True, offer=offer)
    with blamed:
        content = _read(path := provider.folder / provider.source, config)
    return LibraryFile(_provider_name(offer, path), lambda: content, offer=offer)


def _assembly(make: Callable[[Config], object], contract: Contract | None, config: Config) -> str:
    made = make(config)
    if isinstance(made, Kernel):
        return file_text(config, [made], entry=contract.entry if contract else NO_ENTRY)
    if not isinstance(made, str):
        raise PqcoreError("a source that is a function must return assembly text, or a Kernel.")
    return made


def private_headers() -> list[Path]:
    return sorted(_FOLDER.rglob("*.h"))


def primitives_header() -> str:
    """primitives.h declares those primitives that have no header of their own."""
    declarations = (
        f"{comment(each.summary)}\n{each.signature};"
        for each in CONTRACTS.values()
        if not each.header
    )
    opening = f"{GENERATED}\n#ifndef PQCORE_PRIMITIVES_H\n#define PQCORE_PRIMITIVES_H"
    return "\n\n".join([opening, '#include "bytes.h"', *declarations, "#endif\n"])


def source_files(extension: Extension) -> list[Path]:
    """All of its C and assembly."""
    given: list[tuple[Path, Source]] = [(extension.folder, each) for each in extension.sources]
    given += [(each.folder, each.source) for _, each in offers_of(extension)]
    return [folder / source for folder, source in given if not callable(source)]


def origins(config: Config) -> dict[str, Path]:
    """The user's own file for each name under which the library compiles a copy."""
    found = {}
    for extension in config.outside:
        found |= {_source_name(extension, path): path for path in source_files(extension)}
        for offer in offers_of(extension):
            if not callable(source := offer.provider.source):
                path = offer.provider.folder / source
                found[_provider_name(offer, path)] = path
    return found


def _provider_name(offer: Offer, path: Path) -> str:
    return f"{offer.provider.names[0]}.{offer.extension.name}{_suffix(path)}"


def _source_name(extension: Extension, path: Path) -> str:
    """Headers keep their names, to be found. The prefix keeps the rest apart from the library's."""
    suffix = _suffix(path)
    return path.name if suffix in (".h", ".inc") else f"{extension.name}_{path.stem}{suffix}"


def _suffix(path: Path) -> str | None:
    """As a compiler wants it."""
    return _SUFFIXES.get(path.suffix.lower())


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
            files[f"{extension.name}_generated{number}.S"] = _assembly(source, None, config)
            continue
        text = _read(path := extension.folder / source, config)
        if files.setdefault(_source_name(extension, path), text) != text:
            raise PqcoreError(f"two of its sources are named {path.name}. Rename one.")
    return files


def _read(path: Path, config: Config) -> str:
    """The copies share one folder, so an #include of a listed header loses its folders."""
    if _suffix(path) is None or not path.is_file():
        raise PqcoreError(f"{path} must be a .c, .S, .h or .inc file that exists.")

    def flattened(match: re.Match[str]) -> str:
        header = path.parent / match[2]
        listed = (file.resolve() for each in config.added for file in source_files(each))
        is_moved = header.name != match[2] and header.resolve() in listed
        return match[1] + header.name if is_moved else match[0]

    text = _INCLUDE.sub(flattened, path.read_text(encoding="utf-8-sig", errors="replace"))
    return f"#include <pqcore_isa.inc>\n#line 1\n{text}\n" if _suffix(path) == ".S" else text
