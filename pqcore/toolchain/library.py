"""The objects that a program links with. Each is built when a program first needs it."""

import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from pqcore import resources
from pqcore.codegen.kernel.unrolling import paired_limit
from pqcore.config import Config
from pqcore.errors import PqcoreError, blame
from pqcore.primitives.catalogue import CONTRACTS
from pqcore.primitives.choice import Offer, chosen, offers_of
from pqcore.toolchain import intrinsics, platform
from pqcore.toolchain.cache import cached, folder_digest, source_digest
from pqcore.toolchain.compiler import Compiler
from pqcore.toolchain.headers import INCLUDE
from pqcore.toolchain.hints import MISSING_HEADER
from pqcore.toolchain.library_files import (
    LibraryFile,
    extension_sources,
    library_files,
    origins,
    part_for,
    primitives_header,
    private_headers,
)
from pqcore.toolchain.objects import exported_names, imported_names, weaken
from pqcore.toolchain.progress import log

RUNTIME = resources.FIRMWARE / "runtime"

_DEFINES = ["-DPQ_CORE_IS_CHECKED"]  # see core_check.h
_MAKERS_OF_KERNELS = ("isa", "reference", "units", "codegen", "primitives", "extensions", "loading")


class Library:
    """`folder` has the config's headers, and the objects of the runtime and the extensions."""

    def __init__(self, config: Config, compiler: Compiler) -> None:
        self._config, self._compiler = config, compiler
        self.files = library_files(config)
        self._announced = False
        self._headers = {
            "pqcore_isa.h": intrinsics.c_header(config),
            "pqcore_isa.inc": intrinsics.assembler_macros(config),
            "pqcore_platform.h": platform.platform_header(config),
        }
        self._own = extension_sources(config)
        self._common = [
            folder_digest(resources.FIRMWARE, "*.h"),
            primitives_header(),
            repr(compiler),
        ]
        self.folder = self._runtime()

    def objects_for(self, linked: Sequence[Path]) -> list[Path]:
        """What `linked` needs of the library, and what that needs in turn."""
        found: dict[str, Path] = {}
        defined, wanted = set[str](), set[str]()
        while linked:
            for path in linked:
                defined |= exported_names(path)
                wanted |= imported_names(path)
            parts = (part_for(symbol, self.files) for symbol in wanted - defined)
            names = sorted({*filter(None, parts)} - {*found})
            linked = self.build(names)
            found |= zip(names, linked, strict=True)
        return list(dict.fromkeys(found.values()))  # one file may give several parts

    def build(self, names: Iterable[str] | None = None) -> list[Path]:
        """The objects of these files of the library; by default, of all."""
        with ThreadPoolExecutor() as pool:
            return list(pool.map(self._object, self.files if names is None else names))

    def _runtime(self) -> Path:
        config, own = self._config, self._own

        def build(folder: Path) -> None:
            for name, text in (self._headers | own).items():
                (folder / name).write_text(text, encoding="utf-8", newline="\n")
            sources = [*RUNTIME.glob("*.c"), RUNTIME / "start.S"]
            sources += [folder / name for name in own if name.endswith((".c", ".S"))]
            with ThreadPoolExecutor() as pool:
                objects = list(pool.map(lambda each: self._compile(each, folder, folder), sources))
            defined = frozenset[str]().union(*map(exported_names, objects))
            for name in CONTRACTS.keys() - self.files.keys():
                _check_defined(name, chosen(config, name), defined)

        key = [*self._common, folder_digest(RUNTIME, "*"), *self._headers.values(), str(own)]
        return cached("runtime", [*key, str([list(each.replaces) for each in config.added])], build)

    def _object(self, name: str) -> Path:
        file = self.files[name]
        text = _text(self._config, file, self._announce)
        # Portable C cannot see the config's headers, so one object of it serves every config.
        is_portable = file.name.endswith(".c") and not file.offer

        def build(folder: Path) -> None:
            (source := folder / file.name).write_text(text, encoding="utf-8", newline="\n")
            self._compile(source, folder, *([] if is_portable else [self.folder]))

        headers = [] if is_portable else [*self._headers.values(), *_headers_among(self._own)]
        with blame("", file.offer.provider.location) if file.offer else nullcontext():
            path = (
                cached("object", [*self._common, file.name, text, *headers], build)
                / f"{file.name}.o"
            )
        if file.offer:
            _check_defined(name, file.offer, exported_names(path))
            _check_no_others(self._config, file.offer, exported_names(path))
        return path

    def _compile(self, source: Path, folder: Path, *includes: Path) -> Path:
        self._announce()
        output = folder / f"{source.name}.o"
        with TemporaryDirectory(prefix="pqcore-") as scratch:
            folders = [*includes, INCLUDE, *private_folders()]
            try:
                self._compiler.compile(source, output, folders, _DEFINES, scratch=Path(scratch))
            except PqcoreError as error:
                raise self._about_originals(str(error), [folder, *includes]) from None
        weaken(output)
        return output

    def _about_originals(self, messages: str, folders: Sequence[Path]) -> PqcoreError:
        """The compiler saw copies of the user's files."""
        for name, original in origins(self._config).items():
            for folder in folders:
                messages = messages.replace(str(folder / name), str(original))
        if re.search(MISSING_HEADER, messages):
            messages += (
                "\nList each header of your own in the extension's `sources`. The runtime's "
                f"headers are in {INCLUDE}."
            )
        return PqcoreError(messages)

    def _announce(self) -> None:
        if not self._announced:
            self._announced = True
            log.info(
                "Compiling the library for %s with %s",
                self._config.name,
                self._compiler.description,
            )


def private_folders() -> list[Path]:
    """Where the library's own headers are."""

    def build(folder: Path) -> None:
        (folder / "primitives.h").write_text(primitives_header(), encoding="utf-8", newline="\n")

    generated = cached("header", [primitives_header()], build)
    return [generated, *sorted({path.parent for path in private_headers()})]


def all_sources(config: Config) -> dict[str, str]:
    """File names and their text, for a build that is not ours."""
    announce = cache(lambda: log.info("Generating the library for %s", config.name))
    headers = {path.name: path.read_text(encoding="utf-8") for path in private_headers()}
    files = {file.name: _text(config, file, announce) for file in library_files(config).values()}
    return extension_sources(config) | headers | {"primitives.h": primitives_header()} | files


def _headers_among(files: dict[str, str]) -> list[str]:
    return [name + text for name, text in files.items() if name.endswith((".h", ".inc"))]


_unsaved: dict[tuple[object, ...], str] = {}


def _text(config: Config, file: LibraryFile, announce: Callable[[], None]) -> str:
    if not file.is_generated:
        return file.text()
    # A user's generator can depend on anything, so what it makes lasts only for this process.
    if any(callable(each.source) for x in config.outside for each in x.provides):
        if (key := (config, config.added, file.name)) not in _unsaved:
            announce()
            _unsaved[key] = file.text()
        return _unsaved[key]

    def build(folder: Path) -> None:
        announce()
        (folder / file.name).write_text(file.text(), encoding="utf-8", newline="\n")

    records = [(x.mnemonic, x.reads, x.writes, x.role) for x in config.usable.values()]
    offers = [
        (x.names, x.needs, x.takes, x.gives, x.rank) for e in config.added for _, x in offers_of(e)
    ]
    settings = (records, offers, config.timing, paired_limit(config), config.meanings)
    key = [source_digest(*_MAKERS_OF_KERNELS), file.name, repr(settings)]
    return (cached("kernel", key, build) / file.name).read_text(encoding="utf-8")


def _check_defined(name: str, offer: Offer | None, defined: frozenset[str]) -> None:
    if offer and (missing := [each for each in CONTRACTS[name].functions if each not in defined]):
        raise refusal(
            offer,
            f"provides {name}, but does not define {missing[0]}. That must not be static, and in "
            "assembly needs .globl.",
        )


def _check_no_others(config: Config, offer: Offer, defined: frozenset[str]) -> None:
    """The linker would choose between two definitions by chance."""
    for name, contract in CONTRACTS.items():
        if defined.intersection(contract.functions) and chosen(config, name) != offer:
            raise refusal(
                offer,
                f"defines {name} too, but is not the provider chosen for it. Add it to the "
                "provider's names, or move it to a file of its own.",
            )


def refusal(offer: Offer, problem: str) -> PqcoreError:
    extension, provider = offer
    source = "a function" if callable(provider.source) else provider.source
    return PqcoreError(f"{provider.location}: extension {extension.name}: {source} {problem}")
